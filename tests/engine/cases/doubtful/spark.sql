select a from t order by a sort by a
select first(a ignore nulls) from t
select array[1] from t
select cast(a as int64), cast(s as text) from t
select count(*) from t group by ()
select a from t limit 1.5
