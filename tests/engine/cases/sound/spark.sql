select a div 2, s rlike 'x', a <=> b, try_cast(s as int), cast(n as decimal(5, 1)), d + interval 1 day, `a` from t
select a, x from t lateral view outer explode(array(1, 2)) e as x
select transform(array(a, 1), x -> x + 1), struct(a, s as k).k, array(1, 2)[0] from t left semi join u on t.a = u.a
select * except (v) from u, values (1, 'a'), (2, 'b') as z (k, l)
select b, count(*) filter (where ok), last_value(max(s)) ignore nulls over (order by b) from t group by all
select * from (select a, s from t) pivot (sum(a) for s in ('x', 'y' as why))
