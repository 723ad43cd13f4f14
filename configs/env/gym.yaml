# Any Gymnasium env: env.id=ID, or env.id=module:ID for your own
name: ${.id}
id: ???
