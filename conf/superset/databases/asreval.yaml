# The address is a placeholder: set yours in Superset after the import. Later imports leave it as it is.
database_name: asreval
sqlalchemy_uri: postgresql+psycopg2://localhost/asreval
expose_in_sqllab: true
allow_dml: false
extra: {}
uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
