{# Which of the source's groups dbt's `where` config rules out. Whatever is not understood rules out nothing. #}

{#
  A condition on assay_key_1, assay_key_2 and so on, or none. It is true for every group in which some row could
  pass the filter. dbt applies `where` by handing over a subquery in place of the relation.
#}
{% macro _groups_in_window(relation, keys) %}
  {% set found = relation is string and modules.re.match('(?is)^[(]\\s*select [*] from\\s+(?:"[^"]*"|`[^`]*`|[^\\s"`])+\\s+where\\s(.*)[)]\\s*\\w+\\s*$', relation) %}
  {# Warehouses disagree on where text and comments end once these are in them. #}
  {% if not found or not keys or modules.re.search('\\\\|[$][$]|//|"""|' ~ "'''", found.group(1)) %}
    {% do return(none) %}
  {% endif %}
  {% set fields = [] %}
  {% for key in keys %}
    {% do fields.append(assay._sql_tokens(key)) %}
  {% endfor %}
  {% set condition = assay._loosened(assay._sql_tokens(found.group(1)), fields, true) %}
  {% do return(condition if 'assay_key_' in condition else none) %}
{% endmacro %}


{# Each has its `text`, its lower-case `word`, an `id` that all spellings of a name share, and its `depth` in brackets and CASE. #}
{% macro _sql_tokens(sql) %}
  {% set pattern = '(?s)((?:\\s|--[^\\n]*|/[*].*?[*]/)*)(' ~ "(?:'[^']*')+" ~ '|(?:"[^"]*")+|`[^`]*`|\\w+|::|[<>=!]+|\\S|$)' %}
  {% set text_marks = '"' ~ "'" if target.type in ['bigquery', 'spark', 'databricks'] else "'" %}
  {% set tokens, state = [], namespace(depth=0) %}
  {% for space, text in modules.re.findall(pattern, sql) if text %}
    {% set word, is_literal = text | lower, text[0] in text_marks ~ '0123456789' %}
    {% set is_name = not is_literal and assay._is_name(text) %}
    {% set name = assay._stored_name(text) if is_name else text %}
    {% set state.depth = state.depth - (1 if word in [')', ']', '}', 'end'] else 0) %}
    {% do tokens.append({
      'text': (' ' if space else '') ~ text, 'word': word, 'depth': state.depth, 'is_literal': is_literal, 'is_name': is_name,
      'id': name | lower if is_name and target.type not in ['postgres', 'snowflake'] else name,
    }) %}
    {% set state.depth = state.depth + (1 if word in ['(', '[', '{', 'case'] else 0) %}
  {% endfor %}
  {% do return(tokens) %}
{% endmacro %}


{#
  The condition with `unknown` for each test that reads another column. NULL in place of that column would not do:
  `kind is not null` would then rule out every group.
#}
{% macro _loosened(tokens, fields, unknown) %}
  {% set outer = tokens | selectattr('depth', 'equalto', tokens[0]['depth']) | map(attribute='word') | list if tokens else [] %}
  {% if not outer or 'select' in outer %}
    {% do return(unknown | string | lower) %}
  {% endif %}
  {% for operator in ['or', 'and'] %}
    {% set parts = assay._operands(tokens, operator) %}
    {% if parts | length > 1 %}
      {% set loosened = [] %}
      {% for part in parts %}
        {% do loosened.append(assay._loosened(part, fields, unknown)) %}
      {% endfor %}
      {% do return('(' ~ loosened | join(' ' ~ operator ~ ' ') ~ ')') %}
    {% endif %}
  {% endfor %}
  {% if outer[0] == 'not' %}
    {% do return('(not ' ~ assay._loosened(tokens[1:], fields, not unknown) ~ ')') %}
  {% elif outer == ['(', ')'] %}
    {% do return(assay._loosened(tokens[1:-1], fields, unknown)) %}
  {% endif %}
  {% do return(assay._test_of_groups(tokens, fields) or unknown | string | lower) %}
{% endmacro %}


{% macro _operands(tokens, operator) %}
  {% set parts, state = [[]], namespace(in_between=false) %}
  {% for token in tokens %}
    {% set word = token['word'] if token['depth'] == tokens[0]['depth'] else '' %}
    {% do parts.append([]) if word == operator and not state.in_between else parts[-1].append(token) %}
    {% set state.in_between = word == 'between' or (state.in_between and word != 'and') %}
  {% endfor %}
  {% do return(parts) %}
{% endmacro %}


{# One test, with the group's values in place of the fields. None if it reads another column, or no field. #}
{% macro _test_of_groups(tokens, fields) %}
  {% set state = namespace(sql='', next=0) %}
  {% for token in tokens %}
    {% set at = loop.index0 %}
    {% for field in fields %}
      {% if at == state.next and assay._is_field_at(tokens, at, field) %}
        {% set state.sql = state.sql ~ ' assay_key_' ~ loop.index ~ ' ' %}
        {% set state.next = at + field | length %}
      {% endif %}
    {% endfor %}
    {% if at == state.next %}
      {% if token['word'] == 'select' or assay._is_column_at(tokens, at) %}
        {% do return(none) %}
      {% endif %}
      {% set state.sql = state.sql ~ token['text'] %}
      {% set state.next = at + 1 %}
    {% endif %}
  {% endfor %}
  {% do return('(' ~ state.sql ~ ')' if 'assay_key_' in state.sql else none) %}
{% endmacro %}


{# The field must be a whole operand: `a + b` is not one in `a + b * 2`. #}
{% macro _is_field_at(tokens, at, field) %}
  {% set end = at + field | length %}
  {% if tokens[at:end] | map(attribute='id') | list != field | map(attribute='id') | list %}
    {% do return(false) %}
  {% endif %}
  {% set before, after = tokens[at - 1]['word'] if at else '', tokens[end]['word'] if end < tokens | length else '' %}
  {% set outer = field | selectattr('depth', 'equalto', 0) | map(attribute='word') | list %}
  {% set tests = ['=', '<', '>', '<=', '>=', '<>', '!=', 'between', 'in', 'is', 'not', 'like', 'ilike', 'and', 'or'] %}
  {% if before in ['.', ':'] or after == '.' %}
    {% do return(false) %}
  {% elif field | length == 1 %}
    {% do return(assay._is_column_at(tokens, at)) %}
  {% elif outer == ['case', 'end'] or (outer[1:] == ['(', ')'] and outer[0] != 'not') %}
    {% do return(true) %}
  {% endif %}
  {% do return(not outer | select('in', tests) | list and before in tests + ['', '(', ','] and after in tests + ['', ')', ',', 'as']) %}
{% endmacro %}


{# Any name is a column, unless its place shows a keyword, a function, a type or a unit of time. #}
{% macro _is_column_at(tokens, at) %}
  {% set words = ['', ''] + tokens | map(attribute='word') | list + ['', ''] %}
  {% set call, before, word, after = words[at:at + 4] %}
  {% if not tokens[at]['is_name'] or after == '(' or before in ['as', '::'] or (after and tokens[at + 1]['is_literal']) or word in [
    'and', 'as', 'between', 'case', 'current_date', 'current_timestamp', 'distinct', 'else', 'end', 'false', 'from', 'ilike',
    'in', 'is', 'like', 'not', 'null', 'or', 'then', 'true', 'when',
  ] or [word, after] in [['at', 'time'], ['time', 'zone']] %}
    {% do return(false) %}
  {% elif not modules.re.match('^(year|quarter|month|week|day|hour|minute|second|dow|dayofweek)s?$', word) %}
    {% do return(true) %}
  {% endif %}
  {% set unit_first = {
    'snowflake': ['dateadd', 'datediff', 'date_part', 'date_trunc', 'timestampadd', 'timestampdiff'],
    'spark': ['timestampadd', 'timestampdiff'], 'databricks': ['timestampadd', 'timestampdiff'],
  }.get(target.type, []) %}
  {% set opened = tokens[:at] | selectattr('depth', 'lt', tokens[at]['depth']) | map(attribute='word') | list %}
  {% set unit_last = target.type == 'bigquery' and [before, after] == [',', ')'] and modules.re.match('^(date|datetime|timestamp)_(trunc|diff) ', opened[-2:] | join(' ')) %}
  {% do return(not ((at and tokens[at - 1]['is_literal']) or (before == '(' and call in unit_first + ['extract']) or unit_last)) %}
{% endmacro %}
