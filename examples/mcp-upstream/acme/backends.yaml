everything:
  type: mcp
  url: http://127.0.0.1:8714/mcp
