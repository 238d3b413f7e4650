select * except (f, n) replace (a + 1 as b), from t where ok qualify row_number() over (partition by b order by a) = 1
select x, i, e.k from t, unnest([1, 2]) as x with offset as i left join unnest([struct(1 as k, 'a' as l)]) e on e.k = x
select array_agg(b ignore nulls order by a desc limit 2)[safe_offset(0)], string_agg(distinct s, ',' order by s), countif(ok) from t
select date_add(d, interval 1 day), date_trunc(d, week(monday)), date_diff(d, date '2024-01-01', month), extract(isoweek from d) from t
select safe_cast(s as int64), safe.substr(s, 1, 1), if(ok, 1, 2), a in unnest([1]), numeric '1.5', r'a\b', "x", a << 1, json_value(json '{"k": 1}', '$.k'), `a` from t
select array(select as struct a, v from u order by a), struct<k int64, l string>(1, 'a').k, array<int64>[1], cast(null as array<struct<k int64>>) is null
select b, count(distinct a) over (partition by ok), last_value(s ignore nulls) over (order by a) from t
select * from (select a, s from t) pivot (sum(a) as total for s in ('x', 'y' as why))
select * from (select s, a, b from t) unpivot include nulls (v for k in (a as 'first', b))
select a, v from u full union all by name select a, b from t
select s like any ('x%', 'z'), upper(s), extract(hour from timestamp(d) at time zone 'UTC'), any_value(a having max b) from t group by 1, 2, 3
