openapi: 3.1.0
info: {title: Shop, version: "1"}
servers: [{url: "https://shop.example/v1"}]
paths:
  /products:
    get:
      operationId: listProducts
      parameters:
        - {name: q, in: query, schema: {type: string}}
        - {name: tags, in: query, schema: {type: array, items: {type: string}}}
        - {name: max_price, in: query, schema: {type: number}}
        - {name: limit, in: query, schema: {type: integer}}
        - {name: page, in: query, schema: {type: integer}}
      responses:
        200:
          content:
            application/json:
              schema:
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Product"}}
                  total: {type: integer}
                  has_more: {type: boolean}
  /products/{sku}:
    get: {operationId: getProduct}
    delete: {responses: {204: {description: Gone}}}
    put: {operationId: replaceProduct, requestBody: &product {content: {application/json: {schema: {$ref: "#/components/schemas/Product"}}}}}
    patch: {operationId: updateProduct, requestBody: *product}
  /customers/{id}:
    get: {operationId: getCustomer}
  /customers/{id}/orders:
    get: {operationId: listCustomerOrders}
  /orders:
    post:
      operationId: createOrder
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
      responses: {201: {content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}}
  /orders/{id}/approve:
    post: {operationId: approveOrder}
  /orders/{id}:
    get: {operationId: getOrder}
  /health:
    get: {operationId: health, security: [], responses: {200: {content: {application/json: {example: {ok: true}}}}}}
  /export:
    post: {operationId: export}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic}
    key: {type: apiKey, in: header, name: X-Key}
  schemas:
    Product:
      type: object
      properties:
        sku: {type: string}
        name: {type: string}
        price: {type: number, exclusiveMinimum: 0}
        stock: {type: integer, readOnly: true}
        tags: {type: array, items: {type: string}}
        spare: {$ref: "#/components/schemas/Product"}
    Order:
      type: object
      required: [id, sku, quantity]
      properties:
        id: {type: string, readOnly: true}
        customer_id: {type: integer}
        sku: {type: string}
        quantity: {type: integer, minimum: 1}
        shipping: {type: string, default: post}
        total: {type: number, readOnly: true}
        status: {type: string, readOnly: true}
        approved: {type: string, readOnly: true}
