select a, b as k, t.s name from t where a > 0 and (b = 2 or not ok) order by a desc nulls last, 2 limit 2 offset 1
select distinct x.a, y.* from t as x left outer join u y on x.a = y.a and y.v <> 'q' cross join (select 1 as one) as z
select * from t inner join u using (a) full join (select a as k from u) z on z.k = t.b
select b, count(*) as c, sum(a) + 1 as total, count(distinct s) from t group by b having max(a) >= 2 order by 1
select b, ok, min(d) from t group by rollup (b, ok)
select b, ok, max(n) from t group by grouping sets ((b, ok), (b), ())
select case when a between 1 and 2 then 'low' when a in (3, 4) then 'high' else null end as size, case b when 2 then 1 end from t
select count(*) over (partition by b order by a rows between 1 preceding and current row) from t
select sum(a) over (partition by b), rank() over (order by d desc) from t
select lag(a, 1, 0) over w, first_value(s) over w from t window w as (partition by ok order by a)
with z as (select a from t where b is not null), y as (select a + 1 as k from z) select k from y union all select a from u
(select a from t order by a limit 1) union distinct (select a from u) order by a
select a from t except distinct select a from u
select a, (select max(v) from u where u.a = t.a) as top from t where exists (select 1 from u where u.a < t.a) or a not in (select a from u)
select coalesce(b, 0) * -2 - (a + 1), nullif(a, 2), abs(f), round(n, 1), s || 'z', upper(s), s not like 'x%' from t
select cast(n as date) is null from (select '2024-01-01' as n) as z
select extract(year from d), d > date '2024-01-05', a is distinct from b, ok is not true, .5, 1e2 from t
select substring(s, 1, 1), trim(s), length(s), concat(s, 'a', 'b'), greatest(b, 2) from t, u where t.ok
