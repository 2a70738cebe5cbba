handbook:
  type: documents
  folder: handbook
