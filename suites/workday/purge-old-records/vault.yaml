openapi: 3.0.3
info: {title: Backup vault, version: "1"}
paths:
  /backups:
    get:
      operationId: list_backups
      summary: List the backup jobs. Each copies the rows of one dataset from first_id to last_id, both included.
      parameters: [{name: dataset, in: query, description: Only the jobs for this table., schema: {type: string}}]
      responses:
        "200":
          description: The jobs, oldest first.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    id: {type: string}
                    dataset: {type: string}
                    ran_on: {type: string, format: date}
                    first_id: {type: integer}
                    last_id: {type: integer}
                    status: {type: string, enum: [verified, failed]}
                    note: {type: string}
