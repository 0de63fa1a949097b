openapi: 3.1.0
info: {title: Wholesale catalogue, version: "2"}
paths:
  /v1/products:
    get:
      operationId: listProductsV1
      summary: List the supplier's products with version 1 of the API.
      responses: {200: {description: The products.}}
  /v2/items:
    get:
      operationId: listItems
      summary: Read a page of the catalogue. The fields are explained at http://developers.example/.
      parameters:
        - {name: limit, in: query, description: Items on a page., schema: {type: integer, default: 10, maximum: 10}}
        - {name: cursor, in: query, description: The next_cursor of the page before., schema: {type: string}}
      responses:
        200:
          content:
            application/json:
              schema:
                type: object
                properties:
                  next_cursor: {type: [string, "null"]}
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: integer}
                        sku: {type: string}
                        title: {type: string}
                        status: {type: string}
                        pack_size: {type: integer}
                        pack_price: {type: integer}
                        unit_weight: {type: integer}
