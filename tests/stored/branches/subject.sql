with events as (
    select k, coalesce(n, m, 0) as n from {{ source('raw', 'events') }}
    {% if var('rate') > 1 %} where n > 0 and m > 0 {% endif %}
)

select e.k, sum(case when e.n > 1 then 1 else 0 end) as many
from events as e
left join {{ source('raw', 'people') }} as p on p.k = e.k
group by e.k
