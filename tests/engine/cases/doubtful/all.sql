select (a + 1) * 2 from t group by a + 1
select count(*) from t group by a + 1 having a + 1 > 0
select a + 1 from t group by 1 having a + 1 > 0
select a + 1 from t group by 1 order by a + 1
select a + 1 from t group by 1 order by (a + 1) * 2
select a + 1, rank() over (order by a + 1) from t group by 1
select distinct a + 1 from t order by a + 1
select distinct a + 1 as k from t order by k + 1
select distinct a from t order by a + 1
select distinct a from t order by b
select distinct t.a as k from t order by a + 1
select distinct b, count(*) from t group by b order by count(*)
select 1 from t having count(*) > 0
select 1 from t having true
select 1 from t order by count(*)
select a from t having a > 1
select count(*) from t where false group by rollup(a)
select count(*) from t where false group by cube(a)
select count(*) from t where false group by grouping sets (a, ())
select count(*) from t where false group by grouping sets (())
select count(*) from t where false group by ()
select a, b, count(*) from t group by (a, b)
select a, b, count(*) from t group by a, b with rollup
select a, count(*) from t group by rollup(a, a)
select a, count(*) from t group by grouping sets (a, a)
select a, grouping(a) from t group by a
select grouping(a, b) from t group by rollup(a, b)
select count(*) from t group by count(*)
select count(*) from t group by 1
select rank() over (order by a) as r from t group by r, a
select rank() over () from t
select dense_rank() over (partition by a) from t
select row_number() over () > 0 from t
select ntile(2) over () > 0 from t
select cume_dist() over () from t
select percent_rank() over () from t
select lag(a) over (partition by a) from t
select lead(a) over (partition by a) from t
select first_value(a) over (partition by a) from t
select last_value(a) over (partition by a) from t
select nth_value(a, 1) over (partition by a) from t
select row_number() over (partition by f order by a) from t
select sum(a) over (partition by n) from t
select rank() over (order by a rows between 1 preceding and current row) from t
select row_number() over (order by a rows between unbounded preceding and current row) from t
select row_number() over (order by a rows between unbounded preceding and unbounded following) from t
select lag(a) over (order by a rows between 1 preceding and current row) from t
select lag(a) over (order by a rows between unbounded preceding and current row) from t
select lag(a) over (order by a rows between 1 preceding and 1 preceding) from t
select ntile(2) over (order by a rows unbounded preceding) from t
select sum(a) over (rows between unbounded preceding and unbounded following) from t
select sum(1) over (rows between 1 preceding and current row) from t
select sum(a) over (range between unbounded preceding and current row) from t
select sum(a) over (range between unbounded preceding and unbounded following) from t
select sum(a) over (order by a rows between 1 following and 1 preceding) from t
select sum(a) over (order by a rows between 1 following and current row) from t
select sum(a) over (order by a rows between current row and 1 preceding) from t
select sum(a) over (order by a rows between 1 preceding and 2 preceding) from t
select sum(a) over (order by a rows between 2 following and 1 following) from t
select sum(a) over (order by a rows between unbounded following and unbounded following) from t
select sum(a) over (order by a rows between unbounded preceding and unbounded preceding) from t
select sum(a) over (order by a rows 1 following) from t
select sum(a) over (order by a rows current row) from t
select sum(a) over (order by a rows between 1 and 2) from t
select sum(a) over (order by a rows between -1 preceding and current row) from t
select sum(a) over (order by a rows between 1 preceding and current row exclude current row) from t
select sum(a) over (order by d range between interval '1' day preceding and current row) from t
select sum(a) over (order by d range between interval 1 day preceding and current row) from t
select sum(a) over (order by d range between 1 preceding and current row) from t
select sum(a) over (order by n range between 1 preceding and current row) from t
select sum(a) over (order by s range between unbounded preceding and current row) from t
select sum(a) over (order by a, b range between unbounded preceding and current row) from t
select sum(a) over (order by 1) from t
select sum(a) over (order by null) from t
select sum(a) over (order by 'x') from t
select sum(a) over (partition by 1) from t
select sum(a) over (partition by null) from t
select sum(a) over (order by a partition by b) from t
select sum(a) over w from t window w as (order by a), w as (order by b)
select sum(a) over (w order by a) from t window w as (partition by b)
select sum(a) over w2 from t window w2 as (w order by a), w as (partition by b)
select sum(a) over (order by rank() over (order by a)) from t
select sum(rank() over (order by a)) from t
select count(distinct a) over () from t
select count(distinct a) over (partition by b) from t
select lag(a, -1) over (order by a) from t
select lag(a, b) over (order by a) from t
select lag(a, 1, b) over (order by a) from t
select lag('x') over (order by a) from t
select lag(null) over (order by a) from t
select first_value('x') over (order by a) from t
select ntile(a) over (order by a) from t
select nth_value(a, b) over (order by a) from t
select array_agg('x') from t
select array_agg(a) over (order by a) from t
select string_agg(s, ',') over (order by a) from t
select string_agg(s, ',' order by 1) from t
select array_agg(a order by 1) from t
select array_agg(b order by a) from t
select array_agg(distinct a order by b) from t
select sum(a order by b) from t
select count(a order by b) from t
select max(a order by b) from t
select count(distinct *) from t
select count(all a) from t
select sum(*) from t
select count(t.*) from t
select max(distinct a) from t
select count(distinct a, b) from t
select count(distinct (a, b)) from t
select a from t union all select a from t union distinct select a from t
select a from t union distinct select a from t intersect distinct select a from u
select a from t except distinct select a from u union all select a from u
select a from t except distinct select a from u except distinct select 2
select a from t intersect all select a from u
select a from t except all select a from u
select a from t minus select a from u
select a from t intersect select a from u
select a from t except select a from u
select a from t order by a union all select a from u
select a from t limit 1 union all select a from u
select a from t union all select a from u order by a + 1
select a from t union all select v from u
select a from t union all select '1'
select d from t union all select '2024-01-01'
select null union all select null union all select 1
select null union all select null union all select 'x'
select 'x' union all select null
select s from (select null as s) z union all select s from t
select a from (select null as a) z union all select a from t
select distinct null as a from t union all select a from t
select a from t union all with z as (select 1) select * from z
select * from (select a from t)
select * from (select a from t) as z (k)
select * from t as z (k)
with z (k) as (select a from t) select * from z
with z as materialized (select a from t) select * from z
with z as (select nothing from t) select 1
with z as (select 1 as k), select * from z
with z as (select 1 as k) y as (select 2 as k) select * from y
with z as (select 1 as k) with y as (select 2 as k) select * from y
with z (select 1 as k) select * from z
with z as (select a, a from t) select 1 from z
select * from (select a, a from t) z
select * from (values (1), (2)) as z (k)
select * from (values (1), (2)) z
select * from values (1), (2) as z (k)
select a from t order by a offset 1
select a from t order by a offset 1 limit 1
select a from t order by a limit 1 offset 1
select a from t order by a limit all
select a from t order by a limit null
select a from t order by a limit -1
select a from t order by a limit 1.5
select a from t order by a limit '1'
select a from t order by a limit 1 + 1
select a from t order by a limit (select 1)
select a from t order by a fetch first 1 row only
select a from t order by a offset 1 rows
select top 1 a from t order by a
select a from t order by 0
select a from t order by -1
select a from t order by 1.5
select a from t order by true
select a from t order by all
select a from t order by a asc desc
select a from t order by a nulls
select count(*) from t group by true
select count(*) from t group by null
select count(*) from t group by 'x'
select 1 where true
select 1 where false
select count(*)
select count(*) where false
select 1 group by 1
select 1 order by 1
select distinct 1
select row_number() over ()
select *
select * from t, u where t.a = u.a
select * from t cross join u on t.a = u.a
select * from t natural join u
select * from t join u
select * from t left join u
select * from t outer join u on t.a = u.a
select * from t left inner join u on t.a = u.a
select * from t inner outer join u on t.a = u.a
select * from t left cross join u
select * from t join u using a
select * from t join u using (t.a)
select * from t join u using (a, a)
select * from t join u on t.a = u.a using (a)
select * from t join u on 1
select * from t, u right join u x on u.a = x.a
select * from t, u full join u x on u.a = x.a
select * from t, u join u x on t.a = x.a
select * from t, u left join u x on t.a = x.a
select * from t join u join u x on u.a = x.a on t.a = u.a
select * from (t join u on t.a = u.a)
select * from (t)
select * from (t, u)
select * from (t join u using (a)) z
select * from t left semi join u on t.a = u.a
select * from t full join u on t.a > u.a
select * from t full join u on t.a = u.a or t.b = u.a
select * from t full join u on t.a = t.b
select * from t full join u on true
select * from t full join u on false
select * from t full join u on t.a + u.a = 2 * t.b
select * from t full join u on t.a is not distinct from u.a
select * from t full join u on t.a > u.a where t.a > 0
select * from t left join u on t.a in (select a from u)
select * from t left join u on exists (select 1 from u x where x.a = t.a and x.v = u.v)
select * from t join u on count(*) > 0
select * from t, (select t.a) z
select * from t join lateral (select t.a as k) z on true
select t.* as k from t
select * as k from t
select t.*, t.* from t
select x.a from t
select t.a from t x
select T.A from t
select "a" from t
select `a` from t
select [a] from t
select a as "k" from t
select a as 'k' from t
select a 'k' from t
select a as `k` from t
select a as from t
select a as k k from t
select a as as from t
select a b c from t
select a, from t
select a,, b from t
select a from t as
select a from t where
select a from t group by
select a from t order by
select a from t where a = 1 where b = 2
select a from t where a = 1 and
select a from t where and a = 1
select a from t order by a,
select a from t group by a,
select a from t group by a, order by a
select a from t where a in (1, 2,)
select a from t where a in ()
select a from t where a in 1
select a from t where a in [1, 2]
select coalesce(a,) from t
select coalesce(a) from t
select coalesce() from t
select a from t,
select from t
select all a from t
select distinct (a), b from t
select distinct distinct a from t
select a, distinct b from t
from t select a
from t
table t
select a as select from t
select a as order from t
select a as group from t
select a as end from t
select a as rows from t
select a as range from t
select a as current from t
select a as new from t
select a as to from t
select a as at from t
select a as of from t
select a as no from t
select a as hash from t
select a as groups from t
select a as partition from t
select a as window from t
select a as default from t
select a as desc from t
select a as left from t
select a as user from t
select a as interval from t
select a as set from t
select a as some from t
select a as lookup from t
select a as following from t
select a year from t
select a day from t
select a month from t
select a hour from t
select a filter from t
select a over from t
select a from t as order
select a from t as user
select a from t user
select a from t as end
select a from t as left
select a from t as new
select a from t current
select a from t to
select a from t as table
with order as (select 1) select * from order
with user as (select 1) select * from user
with new as (select 1) select * from new
with current as (select 1) select * from current
with rows as (select 1) select * from rows
with groups as (select 1) select * from groups
with all as (select 1) select * from all
with default as (select 1) select * from default
select a as 1k from t
select a as k$ from t
select a as é from t
select a as k#1 from t
select a != 1, a <> 1 from t
select a ! = 1 from t
select a < > 1 from t
select a > = 1 from t
select a => 1 from t
select a =< 1 from t
select a =- 1 from t
select a !> 1 from t
select ! ok from t
select ok && ok from t
select ok || ok from t
select ok xor ok from t
select a isnull from t
select a notnull from t
select a not null from t
select a is not not null from t
select a is 1 from t
select ok is unknown from t
select ok is not true from t
select a is true from t
select not not ok from t
select not a from t
select a = null from t
select a is null is null from t
select a is null = true from t
select true = a is null from t
select not a = 1 from t
select a = 1 is true from t
select a between 1 and 2 = true from t
select a between 1 or 2 from t
select a between 1 2 from t
select a between symmetric 2 and 1 from t
select a not between 1 and 2 from t
select a in (1) in (true) from t
select a = 1 in (true) from t
select s like 'x' = true from t
select s ilike 'X' from t
select s rlike 'x' from t
select s like 'x' escape '!' from t
select s like any ('x', 'y') from t
select s not ilike 'X' from t
select a like '1' from t
select s = 1 from t
select a = '1' from t
select a + '1' from t
select a || s from t
select ok = 1 from t
select ok + 1 from t
select ok > false from t
select d > '2024-01-05' from t
select d + 1 from t
select d - d from t
select + a from t
select + s from t
select - s from t
select - - a from t
select --a\n a from t
select a # comment\n from t
select a // comment\n from t
select a /* x /* y */ z */ from t
select a /* x /* y */ from t
select 'a' 'b'
select 'a'\n'b'
select 'it''s'
select 'it\'s'
select 'a\nb'
select "x"
select $$x$$
select N'x'
select 1e
select 1.
select .5
select 1.e2
select 1..2
select 0x10
select 1d
select 010
select a ** 2 from t
select a ^ 2 from t
select a div 2 from t
select a mod 2 from t
select a % 2 from t
select a // 2 from t
select case when ok then 1 from t
select case when ok 1 end from t
select case when ok then 1 else end from t
select case when ok then end from t
select case else 1 end from t
select case end from t
select case a end from t
select case when ok then 1, when not ok then 2 end from t
select case when ok then 1 else 2 else 3 end from t
select case when ok then 1 else 2 when ok then 3 end from t
select case when ok then 1 end case from t
select case when ok then 1 else 'x' end from t
select case when ok then 1 else '2' end from t
select case when a then 1 end from t
select case when ok then null end from t
select case a when null then 1 end from t
select cast(a int) from t
select cast(a, int) from t
select cast(a as) from t
select cast(a) from t
select cast(a as int) from t
select cast(a as integer) from t
select cast(a as bigint) from t
select cast(a as decimal) from t
select cast(a as signed) from t
select cast(a as unsigned) from t
select cast(a as int(3)) from t
select cast(a as varchar) from t
select cast(a as varchar(max)) from t
select cast(a as text(3)) from t
select cast(a as int4) from t
select cast(a as int8) from t
select cast(a as float8) from t
select cast(a as bool) from t
select cast(d as datetime) from t
select cast(d as timestamp) from t
select cast(d as timestamp with time zone) from t
select cast(d as timestamp without time zone) from t
select cast(a as double precision) from t
select try_cast(a as int) from t
select safe_cast(a as int) from t
select convert(int, a) from t
select a::int from t
select date '2024-01-01'
select date('2024-01-01')
select int '1'
select numeric '1'
select interval '1 day' + d from t
select d + interval '1' day from t
select d + interval 1 day from t
select d + interval 1 days from t
select d + interval '1 day' from t
select d + interval a day from t
select extract(year from d), extract('year' from d) from t
select extract(year, d) from t
select extract(years from d) from t
select extract(dow from d) from t
select extract(epoch from d) from t
select substring(s from 1 for 1) from t
select substring(s, 1 for 1) from t
select substring(s) from t
select position('x' in s) from t
select position('x', s) from t
select trim(both 'x' from s) from t
select trim('x' from s) from t
select trim(leading from s) from t
select trim(s, 'x') from t
select current_date() is null
select current_date is null
select current_timestamp() is null
select now is null
select pi
select if(ok, 1, 2) from t
select iff(ok, 1, 2) from t
select ifnull(b, 1) from t
select nvl(b, 1) from t
select isnull(b, 1) from t
select upper (s) from t
select upper(distinct s) from t
select upper(s as k) from t
select upper(s) over () from t
select s.upper() from t
select (a as k) from t
select (a, b) from t
select () from t
select (select a from t) 
select (select a from u order by a limit 1)
select a in (select a from u) from t
select a in select a from u from t
select a = any (select a from u) from t
select a > all (select a from u) from t
select (a, b) in (select a, a from u) from t
select (a, b) = (1, 2) from t
select (a, b) < (1, 2) from t
select exists (select 1), exists(select * from u), not exists (select 1 from u where false)
select exists select 1
select exists (1)
select abs(select 1)
select coalesce(select 1, 2)
select 1 + select 1
select sum((select 1)) from t
select sum(a) from t where sum(a) > 0
select a from t where rank() over (order by a) = 1
select a from t qualify rank() over (order by a) = 1
select a from t where true qualify a = 1
select a from t where true qualify rank() over (order by a) = 1 group by a
select a from t where true order by a qualify rank() over (order by a) = 1
select a as k from t where k = 1
select a as k, k from t
select a as k from t group by k
select a as k from t group by k having k = 1
select a as k from t group by k + 1, a
select count(*) as c from t having c > 1
select a as k from t order by k + 1
select a as k, rank() over (order by k) from t
select a as k from t order by rank() over (order by k)
select a as b, count(*) from t group by b
select * from t group by a
select * from u group by 1, 2
select * from u group by all
select * except (a) from u
select * exclude (a) from u
select * except a from u
select * except (a, v) from u
select * except (a, a) from u
select * except (z) from u
select * replace (1 as a) from u
select u from u
select a from t for update
select a from t tablesample system (100 percent)
select a from t with (nolock)
select a into z from t
select t.a.b from t
select t..a from t
select .a from t
select t. from t
select t . a from t
select (t).a from t
select (t.a) from t
select t.* + 1 from t
select a from t join t on true
select 1 from t a, u a
select a from t, u
select string_agg(s, order by a) from t
select 'x'.a from t
select f0_ from (select a + 1 from t) as z
select a + 1, v from u full union all by name select a, b from t
select * replace (a + 1 as b) from t qualify row_number() over (partition by b order by a) = 1
select a / b, rank() over (order by a / b) from t group by a / b
select (select v from u where u.a = t.a order by v limit 1) from t
select (select t.a + max(u.a) from u) from t
select a from t where exists (select 1 from u where exists (select 1 from u as w where w.a = t.a))
select a between 5 and div(1, a - a) from t
select a between div(1, a - a) and 0 from t
select a between 5 and 9223372036854775807 + a from t
select a between 9223372036854775807 + a and 0 from t
select 1 between 5 and 9223372036854775807 + a from t
select 1 not between 5 and div(1, a - a) from t
select a in (a, div(1, a - a)) from t
select a in (1, 2, 3, 9223372036854775807 + a) from t
select a > 5 and div(1, a - a) > 1 from t
select a < 5 or div(1, a - a) > 1 from t
select 9223372036854775807 + a > 0 from t
select 9223372036854775807 + a is null from t
select abs(-9223372036854775807 - a) >= 0 from t
select 'Q' || a + 1 from t
select a + 1 || 'Q' from t
select 'Q' || a * 2 from t
select a * 2 || 'Q' from t
select a, b from t
select ' ' as k /*   */ from t --  
select ok = ok is true from t
select ok = a between 1 and 2 from t
select a from t group by a
