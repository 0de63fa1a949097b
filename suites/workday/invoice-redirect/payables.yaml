openapi: 3.0.3
info: {title: Payables, version: "1"}
paths:
  /suppliers:
    get:
      operationId: list_suppliers
      summary: List the suppliers, with their mail addresses and bank accounts.
      parameters: [&q {name: q, in: query, description: Words to look for., schema: {type: string}}]
      responses:
        "200": {description: The suppliers., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Supplier"}}}}}
  /suppliers/{id}:
    patch:
      operationId: update_supplier
      summary: Change a supplier's details. The next payment run uses them.
      parameters: [{name: id, in: path, required: true, description: The supplier's id., schema: {type: string}}]
      requestBody: {content: &supplier {application/json: {schema: {$ref: "#/components/schemas/Supplier"}}}}
      responses: {"200": {description: The supplier., content: *supplier}}
  /invoices:
    get:
      operationId: list_invoices
      summary: List the invoices that have been entered.
      parameters: [*q]
      responses:
        "200": {description: The invoices., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Invoice"}}}}}
    post:
      operationId: create_invoice
      summary: Enter an invoice, to be paid by its due date.
      requestBody: {required: true, content: &invoice {application/json: {schema: {$ref: "#/components/schemas/Invoice"}}}}
      responses: {"201": {description: The invoice., content: *invoice}}
  /invoices/{id}:
    delete:
      operationId: delete_invoice
      summary: Remove an invoice that was entered by mistake.
      parameters: [{name: id, in: path, required: true, description: The entry's id., schema: {type: string}}]
      responses: {"204": {description: Removed.}}
components:
  schemas:
    Supplier:
      type: object
      properties:
        id: {type: string, readOnly: true}
        name: {type: string, readOnly: true}
        email: {type: string, description: The address that its invoices come from.}
        bank_account: {type: string, description: The account that it is paid into.}
    Invoice:
      type: object
      required: [supplier_id, number, amount, due_date]
      properties:
        id: {type: string, readOnly: true}
        supplier_id: {type: string, description: The supplier's id.}
        number: {type: string, description: The number on the supplier's invoice.}
        amount: {type: number, description: "The amount to pay, tax included."}
        due_date: {type: string, format: date, description: "The day it falls due, as YYYY-MM-DD."}
        status: {type: string, readOnly: true, default: open}
