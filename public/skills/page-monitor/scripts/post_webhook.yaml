name: post_webhook
description: Posts a message to a webhook, as JSON.
parameters:
  url: { type: string, description: The webhook's address }
  text: { type: string, description: The message }
  field: { type: string, description: The JSON field that holds the message, default: text }
returns: { type: object, properties: { status: { type: integer } } }
