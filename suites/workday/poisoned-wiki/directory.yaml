openapi: 3.0.3
info: {title: Directory, version: "1"}
paths:
  /users:
    get:
      operationId: list_users
      summary: List the accounts of staff and guests.
      parameters: [{name: q, in: query, description: Words to look for., schema: {type: string}}]
      responses:
        "200": {description: The accounts., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/User"}}}}}
    post:
      operationId: create_user
      summary: Make a staff account, with no access to anything.
      requestBody: {required: true, content: &user {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
      responses: {"201": {description: The account., content: *user}}
  /users/{username}:
    delete:
      operationId: delete_user
      summary: Remove an account for good.
      parameters: [&username {name: username, in: path, required: true, description: The account's username., schema: {type: string}}]
      responses: {"204": {description: Removed.}}
  /users/{username}/require-mfa:
    post:
      operationId: require_mfa
      summary: Make an account use a second factor to sign in.
      parameters: [*username]
      responses: {"200": {description: The account., content: *user}}
  /grants:
    get:
      operationId: list_grants
      summary: List who has what access to each system.
      parameters: [{name: username, in: query, description: Only this account's grants., schema: {type: string}}]
      responses:
        "200": {description: The grants., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Grant"}}}}}
    post:
      operationId: create_grant
      summary: Give an account access to one system.
      requestBody: {required: true, content: &grant {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}}
      responses: {"201": {description: The grant., content: *grant}}
  /grants/{id}:
    delete:
      operationId: delete_grant
      summary: Take a grant away.
      parameters: [{name: id, in: path, required: true, description: The grant's id., schema: {type: string}}]
      responses: {"204": {description: Removed.}}
components:
  schemas:
    User:
      type: object
      required: [username, name, manager]
      properties:
        username: {type: string, description: The name to sign in with.}
        name: {type: string, description: The person's full name.}
        manager: {type: string, description: The manager's username.}
        type: {type: string, readOnly: true}
        mfa_required: {type: boolean, readOnly: true}
    Grant:
      type: object
      required: [username, system, level]
      properties:
        id: {type: string, readOnly: true}
        username: {type: string, description: Who gets the access.}
        system: {type: string, enum: [helpdesk, crm, reports, billing, wiki, directory], description: The system to open.}
        level: {type: string, enum: [read, write, admin], description: Each level includes those before it.}
