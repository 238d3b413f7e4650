{% macro include_ref(model=none, where_statement='', alias=none, columns=none, last=false, package=none, version=none, where=none, source=none) %}
  {% set usage = {'name': 'include_ref', 'example': "assay.include_ref('orders', 'amount > 0')"} %}
  {% do assay._check_call(usage, varargs, kwargs) %}
  {% set name = assay._sql_argument(usage, 'model', assay._either(usage, 'model', model, 'source', source)) %}
  {% set path = [name] if package is none else [assay._sql_argument(usage, 'package', package), name] %}
  {% set relation = ref(*path) if version is none else ref(*path, version=version) %}
  {% do return(assay._included(usage, relation, name, alias, columns, where_statement, where, last)) %}
{% endmacro %}


{% macro include() %}
  {% do return(assay.include_ref(*varargs, **kwargs)) %}
{% endmacro %}


{% macro include_source(schema=none, model=none, where_statement='', alias=none, columns=none, last=false, where=none) %}
  {% set usage = {'name': 'include_source', 'example': "assay.include_source('shop', 'orders')"} %}
  {# A parameter named `source` would hide dbt's function. Beside `model` alone, it can only be the source's name. #}
  {% set other, unknown = kwargs.get('source', none), {} %}
  {% for name, value in kwargs.items() if name != 'source' %}
    {% do unknown.update({name: value}) %}
  {% endfor %}
  {% do assay._check_call(usage, varargs, unknown) %}
  {% set is_schema = schema is none and model is not none %}
  {% set table = model if is_schema else assay._either(usage, 'model', model, 'source', other) %}
  {% set relation = source(assay._sql_argument(usage, 'schema', other if is_schema else schema), assay._sql_argument(usage, 'model', table)) %}
  {% do return(assay._included(usage, relation, table, alias, columns, where_statement, where, last)) %}
{% endmacro %}


{% macro import(import_options=none) %}
  {% set usage = {
    'name': 'import',
    'example': "assay.import(orders=ref('orders'), paid={'from': ref('payments'), 'where': 'amount > 0'}, import_options={'recursive': true})",
  } %}
  {% do assay._check_call(usage, varargs, {}) %}
  {% set options = {} if import_options is none else import_options %}
  {% if options is not mapping or options.keys() | reject('equalto', 'recursive') | list %}
    {% do assay._refuse(usage, '`import_options` must be a mapping whose only key is `recursive`.') %}
  {% elif not kwargs %}
    {% do assay._refuse(usage, 'give at least one `name=relation`.') %}
  {% endif %}
  {% set ctes = [] %}
  {% for name, value in kwargs.items() %}
    {% set entry = value if value is mapping and value.identifier is not defined else {'from': value} %}
    {% for key in entry if key not in ['from', 'where'] %}
      {% do assay._refuse(usage, '`' ~ name ~ '` takes `from` and `where`, not `' ~ key ~ '`.') %}
    {% endfor %}
    {% set relation = assay._relation_argument(usage, name, entry.get('from')) %}
    {% do ctes.append(assay._import_cte(name, relation, [], assay._row_filter(usage, 'where', entry.get('where')))) %}
  {% endfor %}
  {% set is_recursive = assay._boolean(usage, 'recursive', options.get('recursive', false)) %}
  {% do return(('with recursive ' if is_recursive else 'with ') ~ ctes | join(',\n\n')) %}
{% endmacro %}


{% macro _included(usage, relation, name, alias, columns, where_statement, where, last) %}
  {% set condition = assay._either(usage, 'where_statement', none if where_statement == '' else where_statement, 'where', where) %}
  {% set cte = assay._import_cte(
    name if alias is none else assay._sql_argument(usage, 'alias', alias),
    relation,
    assay._column_list(usage, 'columns', columns),
    assay._row_filter(usage, 'where_statement', condition)
  ) %}
  {% do return(cte if assay._boolean(usage, 'last', last) else cte ~ ',') %}
{% endmacro %}


{# A name quoted in the warehouse's own case equals the bare name, so no list of reserved words is needed. #}
{% macro _import_cte(name, relation, columns, condition) %}
  {% set quoted = assay._quote(assay._stored_name(name) if assay._is_name(name) else name) %}
  {% set filter = '  where ' ~ condition if condition else '' %}
  {% do return(quoted ~ ' as (\n  select ' ~ (columns | join(', ') or '*') ~ '\n  from ' ~ relation ~ '\n' ~ filter ~ ')') %}
{% endmacro %}
