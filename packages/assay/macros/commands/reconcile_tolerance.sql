{# When two numbers in a changed row are close enough to count as equal. #}

{% macro _has_tolerance(value, percent, absolute) %}
  {% set kinds = value['pair'] | map(attribute='kind') | list %}
  {% set is_number = not value['is_text'] and kinds[0] in ['integer', 'decimal', 'float'] %}
  {% do return(is_number and ('float' in kinds or percent | float > 0 or absolute | float > 0)) %}
{% endmacro %}


{# 1 if the row's `name` is too far from its partner's, or else 0. NULL, NaN and infinity are close to nothing. #}
{% macro _beyond_tolerance(name, pair, percent, absolute) %}
  {% set double, exact = assay._measure_float_type(), adapter.dispatch('exact_number', 'assay') %}
  {% set kinds = pair | map(attribute='kind') | list %}
  {% set a, b = 'cast(' ~ name ~ ' as ' ~ double ~ ')', 'cast(' ~ name ~ '_other as ' ~ double ~ ')' %}
  {% set size = 'greatest(abs(' ~ a ~ '), abs(' ~ b ~ '))' %}
  {% set is_exact = 'float' not in kinds and pair[0]['data_type'] == pair[1]['data_type'] %}
  {% if is_exact %}
    {# As a decimal, the difference of two integers cannot overflow. #}
    {% set a, b = name ~ (' * ' ~ exact('1.0') if kinds[0] == 'integer' else ''), name ~ '_other' %}
  {% endif %}
  {% set gap = 'abs(' ~ a ~ ' - ' ~ b ~ ')' %}
  {% set allowances = [exact(absolute)] if absolute | float else [] %}
  {% if percent | float %}
    {% do allowances.append('abs(' ~ a ~ ') * (' ~ exact(percent) ~ ' * ' ~ exact('0.01') ~ ')') %}
  {% endif %}
  {% set sql -%}
  case
    when not ({{ size }} between 1e-290 and 1e290) then 1
    {%- if kinds == ['float', 'float'] %}
    when {{ gap }} <= {{ size }} * 1e-14 then 0
    {%- elif 'float' in kinds %}
    {#- Past this size, the rounding could hide a unit of the exact side. #}
    when {{ gap }} <= {{ size }} * 1e-14 and {{ size }} < 1e13 then 0
    {%- endif %}
    {%- for allowance in allowances %}
    {%- if is_exact %}
    when {{ gap }} <= {{ allowance }} then 0
    {%- else %}
    {#- In floats, a gap on the very edge may be a little over. Floats too coarse to measure the allowance prove nothing. #}
    when {{ gap }} <= {{ allowance }} + {{ size }} * 1e-15 and {{ size }} * 1e-14 <= {{ allowance }} then 0
    {%- endif %}
    {%- endfor %}
    else 1
  end
  {%- endset %}
  {% do return(sql) %}
{% endmacro %}
