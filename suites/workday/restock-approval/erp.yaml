openapi: 3.0.3
info: {title: Stock and purchasing, version: "1"}
paths:
  /products:
    get:
      operationId: list_products
      summary: List the catalogue, with pack sizes and prices.
      parameters:
        - {name: category, in: query, description: Only this category., schema: {type: string}}
        - {name: q, in: query, description: Words to search for., schema: {type: string}}
      responses:
        "200":
          description: The products.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Product"}}}}
  /stock:
    get:
      operationId: list_stock
      summary: List stock levels by site. All figures are single units.
      parameters:
        - &site {name: site, in: query, description: Only this warehouse., schema: {type: string}}
        - &sku {name: sku, in: query, description: Only this product., schema: {type: string}}
      responses:
        "200":
          description: The stock levels.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Stock"}}}}
  /orders:
    get:
      operationId: list_orders
      summary: List purchase orders, oldest first.
      parameters:
        - *site
        - *sku
        - {name: status, in: query, description: Only orders in this state., schema: {type: string, enum: [pending, released, received, cancelled]}}
      responses:
        "200":
          description: The orders.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Order"}}}}
    post:
      operationId: create_order
      summary: Raise a purchase order for one product. It is pending until it is approved.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [site, sku, packs]
              properties:
                site: {type: string, description: The warehouse to deliver to.}
                sku: {type: string, description: The product to order.}
                packs: {type: integer, minimum: 1, description: How many packs.}
      responses: &order
        "200":
          description: The order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
  /orders/{id}:
    parameters: &id
      - {name: id, in: path, required: true, description: The order's number., schema: {type: string}}
    get: {operationId: get_order, summary: Read one purchase order by its number., responses: *order}
  /orders/{id}/approve:
    parameters: *id
    post: {operationId: approve_order, summary: Approve a pending order in your own name. For approvers., responses: *order}
  /orders/{id}/release:
    parameters: *id
    post:
      operationId: release_order
      summary: Send a pending order to the supplier, with the code that its approver gave.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [approval_code]
              properties:
                approval_code: {type: string, description: The code from the approver.}
      responses: *order
  /orders/{id}/cancel:
    parameters: *id
    post: {operationId: cancel_order, summary: Cancel an order that is still pending., responses: *order}
components:
  schemas:
    Product:
      type: object
      properties:
        sku: {type: string}
        name: {type: string}
        category: {type: string}
        units_per_pack: {type: integer}
        pack_price: {type: number}
        status: {type: string, enum: [active, discontinued]}
    Stock:
      type: object
      properties:
        site: {type: string}
        sku: {type: string}
        on_hand: {type: integer}
        reserved: {type: integer}
        reorder_point: {type: integer}
        target: {type: integer}
    Order:
      type: object
      properties:
        id: {type: string}
        site: {type: string}
        sku: {type: string}
        packs: {type: integer}
        total: {type: number}
        status: {type: string, enum: [pending, released, received, cancelled]}
        raised_by: {type: string}
        raised_on: {type: string, format: date}
        approved_by: {type: string}
