"""Where these warehouses depart from the standard grammar. The notation is in `translate/notation.py`."""

PORTABLE = """
like = {LIKE ILIKE}
size = '(' (<integer> | MAX), ')'
"""
REDSHIFT = """
quantifier = TOP <integer> {ALL DISTINCT}? | {ALL DISTINCT} (TOP <integer>)?
type = {TIME TIMESTAMP} ({WITH WITHOUT} TIME ZONE)? | DOUBLE PRECISION | CHARACTER VARYING? size? | {BIGINT
    BOOL BOOLEAN BPCHAR CHAR DATE DATETIME DECIMAL FLOAT FLOAT4 FLOAT8 GEOGRAPHY GEOMETRY INT INT2 INT4 INT8
    INTEGER INTERVAL NCHAR NUMERIC NVARCHAR REAL SMALLINT SUPER TEXT TIMESTAMPTZ TIMETZ VARBINARY VARBYTE
    VARCHAR} size?
"""
TRINO = """
cut = offset limit? | limit | fetch
is_what = NULL | DISTINCT FROM value
suffix = '.' (star | label call?) | '[' expr ']' | AT TIME ZONE primary
typed_constant |= {DECIMAL DOUBLE BIGINT INTEGER VARCHAR} <string>
type = {TIME TIMESTAMP} size? ({WITH WITHOUT} TIME ZONE)? | DOUBLE PRECISION? | ROW '(' (name type | type),
    ')' | {ARRAY MAP} ('(' type, ')' | '<' type, '>') | {BIGINT BOOLEAN CHAR DATE DECIMAL INT INTEGER
    IPADDRESS JSON REAL SMALLINT TINYINT UUID VARBINARY VARCHAR} size?
"""
