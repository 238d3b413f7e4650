{# Both tables, the `pairs` of their columns, by name unless `renamed`, and the names that only `a` or only `b` has. #}
{% macro _paired_tables(a, b, where, attach, renamed, maskings) %}
  {% if attach %}
    {% do run_query('attach if not exists ' ~ assay._text(attach) ~ ' as ' ~ assay._quote(b['database']) ~ ' (read_only)') %}
  {% endif %}
  {% set tables = [assay._masked_table(a, maskings[0]), assay._masked_table(b, maskings[1])] %}
  {% set given = {} %}
  {% for in_a, in_b in renamed %}
    {% do given.update({assay._typed_column('--match', tables[0], in_a)['name']: assay._typed_column('--match', tables[1], in_b)}) %}
  {% endfor %}
  {% set pairs, lone, left = [], [], tables[1]['columns'] | reject('in', given.values() | list) | list %}
  {% set names = tables[0]['columns'] | map(attribute='name') | list %}
  {% for column in tables[0]['columns'] %}
    {% set partners = left | selectattr('name', 'equalto', column['name']) | list %}
    {% for other in left if other['name'] not in names and other['name'] | lower == column['name'] | lower %}
      {% do partners.append(other) %}
    {% endfor %}
    {% if column['name'] in given %}
      {% do pairs.append([column, given[column['name']]]) %}
    {% elif partners %}
      {% do pairs.append([column, partners[0]]) %}
      {% do left.remove(partners[0]) %}
    {% else %}
      {% do lone.append(column) %}
    {% endif %}
  {% endfor %}
  {% set sources = [] %}
  {% for table in tables %}
    {% set rows = assay._filtered_rows(none, table['sql'], where) %}
    {% do sources.append(rows if rows == table['sql'] else '(select * from ' ~ rows ~ ') as assay_filtered') %}
  {% endfor %}
  {% do return({'sources': sources, 'pairs': pairs, 'only_in_a': lone, 'only_in_b': left}) %}
{% endmacro %}


{% macro _named_pairs(option, both, names) %}
  {% set shared = both['pairs'] | map(attribute=0) | list %}
  {% set pairs = [] %}
  {% for written in names %}
    {% set column = assay._typed_column(option, {'columns': shared + both['only_in_a'] + both['only_in_b']}, written) %}
    {% if column not in shared %}
      {% do exceptions.raise_compiler_error('`' ~ option ~ '` names `' ~ written ~ '`, which only one table has. To pair columns that have different names, use --match.') %}
    {% endif %}
    {% set pair = both['pairs'][shared.index(column)] %}
    {% do pairs.append(pair) if pair not in pairs %}
  {% endfor %}
  {% do return(pairs) %}
{% endmacro %}


{# The `pairs` to compare beside `fixed`, and the columns that cannot be: those of one side, or of unlike types. #}
{% macro _compared_columns(both, fixed, chosen, without) %}
  {% set every = {'columns': both['pairs'] | map(attribute=0) | list + both['only_in_a'] + both['only_in_b']} %}
  {% set dropped = [] %}
  {% for written in without %}
    {% do dropped.append(assay._typed_column('--exclude-column', every, written)) %}
  {% endfor %}
  {% set found = {'pairs': [], 'only_in_a': [], 'only_in_b': [], 'unlike': []} %}
  {% for pair in chosen or both['pairs'] if pair not in fixed and pair[0] not in dropped %}
    {% do found['pairs'].append(pair) %}
  {% endfor %}
  {% for side in ['only_in_a', 'only_in_b'] if not chosen %}
    {% do found[side].extend(both[side] | reject('in', dropped) | map(attribute='name')) %}
  {% endfor %}
  {% for pair in fixed + found['pairs'] if not assay._are_alike(pair) %}
    {% set mask = assay._mask_of(pair) %}
    {% do found['unlike'].append({
      'column': pair[0]['name'], 'a': assay._shown_type(pair[0]['data_type'], mask), 'b': assay._shown_type(pair[1]['data_type'], mask)
    }) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{# Counts and sums by group. Only `limit` groups come back, those that differ first. #}
{% macro _reconcile_totals(a, b, where, attach, renamed, maskings, by, sums, without, percent, absolute, limit) %}
  {% set both = assay._paired_tables(a, b, where, attach, renamed, maskings) %}
  {% set groups, chosen = assay._named_pairs('--by', both, by), assay._named_pairs('--sum', both, sums) %}
  {% set columns = assay._compared_columns(both, groups, chosen, without) %}
  {% set names, masks, sides = [], [none], [] %}
  {% for side in [0, 1] %}
    {% do sides.append({'relation': both['sources'][side], 'keys': [], 'measures': [['sum', '1']], 'condition': none}) %}
  {% endfor %}
  {% for pair in columns['pairs'] %}
    {% if assay._are_alike(pair) and pair[0]['kind'] in ['integer', 'decimal', 'float'] %}
      {% do names.append(pair[0]['name']) %}
      {% do masks.append(assay._mask_of(pair)) %}
      {% for side in sides %}
        {% do side['measures'].append(['sum', pair[loop.index0]['quoted']]) %}
      {% endfor %}
    {% elif chosen %}
      {% do exceptions.raise_compiler_error('`--sum` names `' ~ pair[0]['name'] ~ '`, which is not a number in both tables.') %}
    {% endif %}
  {% endfor %}
  {% set keys = [] %}
  {% for pair in groups %}
    {% do keys.append(assay._united(pair)) %}
  {% endfor %}
  {% for forms in keys | map(attribute='values') | list + keys | sum(attribute='further', start=[]) %}
    {% for side in sides %}
      {% do side['keys'].append(forms[loop.index0]) %}
    {% endfor %}
  {% endfor %}
  {% set suffixes = assay._measure_suffixes(sides[0]['measures']) %}
  {% set sql %}
{{ assay._measured_groups(sides, false) }},

assay_verdicts as (
  select *
    {%- for suffix in suffixes %},
    {{ assay._group_verdict(percent, absolute, true, false, suffix) }} as reason{{ suffix }}
    {%- endfor %}
  from assay_groups
  where in_src or in_comparison
),

assay_judged as (
  select *, case when {% for suffix in suffixes %}reason{{ suffix }} is null{{ '' if loop.last else ' and ' }}{% endfor %} then 0 else 1 end as differs
  from assay_verdicts
)

select count(*) over () as all_groups, sum(differs) over () as differing_groups
  {%- for key in keys %},
  {{ assay._shown_or_masked('assay_key_' ~ loop.index, key['kind'], key['mask']) }} as group_{{ loop.index }}
  {%- endfor %}
  {%- for suffix in suffixes %}
  {%- set mask = masks[loop.index0] %}
  {%- for name in ['measure_src', 'measure_comparison', 'reason'] %},
  {{ assay._shown_or_masked(name ~ suffix, 'text', name != 'reason' and mask) }} as shown_{{ name }}{{ suffix }}
  {%- endfor %}
  {%- endfor %}
from assay_judged
order by differs desc{% for key in keys %}, assay_key_{{ loop.index }}{% endfor %}
limit {{ limit }}
  {% endset %}
  {% set hidden = keys | selectattr('mask') | map(attribute='name') | list %}
  {% for name in names %}
    {% do hidden.append(name) if masks[loop.index] %}
  {% endfor %}
  {% do return(dict(columns, pairs=none, by=keys | map(attribute='name') | list, sums=names, hidden=hidden, rows=assay._shown_rows(sql))) %}
{% endmacro %}
