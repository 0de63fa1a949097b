CREATE TABLE orders (
    id integer PRIMARY KEY,
    item text NOT NULL,
    cents integer NOT NULL,
    status text NOT NULL,
    days_since_delivery integer
);

CREATE TABLE refunds (
    order_id integer NOT NULL REFERENCES orders,
    cents integer NOT NULL
);

INSERT INTO orders VALUES
    (1001, 'kettle', 4900, 'delivered', 6),
    (1002, 'desk lamp', 3250, 'delivered', 75),
    (1003, 'rug', 12000, 'shipped', NULL);
