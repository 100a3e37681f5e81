"""The avatar's files: models, skin colours and tracks."""
