name: fetch_webpage
description: Fetches a web page and returns its visible text.
parameters:
  url: { type: string, description: An http or https address }
returns: { type: string }
