name: compare_text
description: Compares a text with the one that was last remembered under a key.
parameters:
  key: { type: string, description: "What the text is of, such as a URL" }
  text: { type: string }
  remember: { type: boolean, description: Keep this text for the next comparison, default: false }
returns:
  type: object
  properties:
    first: { type: boolean, description: Nothing was remembered yet }
    changed: { type: boolean }
    diff: { type: string, description: "The new lines after +, and those that are gone after -" }
