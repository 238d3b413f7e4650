7/2, -7/2, 7%3, -7%3, 7/2.0, 1/3::numeric, 1.50::text, '1.23456789'::numeric, 2147483648, -2147483648, 1e3, 1.5e-3, .5
1::int2 + 1::int2, 1::int2 + 1, 1 + 1::int8, 1 + 1.0, 1 + 1::float4, 1::float4 + 1::float4, 1.0 + 1::float4, 1 + '2', '2' * 1.5, 1 + null
round(2.5), round(-2.5), round(2.5::float8), round(3.5::float8), round(1.2345, 2), round(1234.5, -2), round(5), round(5, 2), round(1.5, 4)
2.5::int, 3.5::float8::int, 2.5::float8::int, (-2.5)::int, 1.005::numeric(5,2), 1::numeric(5,2), 0.1::float8::numeric, 0.1::float4::float8, 1e20::float8::numeric
trunc(1.99), trunc(-1.999, 2), trunc(2.7::float8), floor(-1.5), ceil(-0.5), ceiling(1.2::float8), floor(3), sign(-2.0), sign(3), abs(-1.50), abs(-3)
2^3, 2^0.5::float8, power(2.0, 3), power(1.5, -2), power(10, 2), sqrt(2), sqrt(2.0), sqrt(123456.789), exp(1), exp(1.0), ln(2), ln(2.0), ln(1000.5), log(100), -2^2, 2^3^2
mod(7, 2), mod(-7.5, 2), div(7.5, 2), 5 & 3, 5 | 3, 10 % 3.0, 0.0 * -1, 100000 * 1.10, 1 - -1, - (-1), 2 * 3 % 4, 10 - 7 % 4
1e15::float8::text, 1e14::float8::text, 0.0001::float8::text, 0.00001::float8::text, 1.5::float4::text, 1234567::float4::text, (0.1::float8 + 0.2)::text, 100::float8::text
1.0 = 1.00, 1.10 < 1.2, -1.5 < -1.25, 10.0 > 9, 0.1::float4 = 0.1, 1 = 1.0, 1.0 in (1, 2), 2 between 1.5 and 2.0, 3 between symmetric 5 and 1, 1.0 is distinct from 1
greatest(1, 2.5, null), least(1, 2), greatest('a', 'b'), coalesce(null, 1, 2.5), nullif(1, 1), nullif(1, 2.0), nullif(1.0, 1), nullif(1, 2::int8), coalesce(null, null), nullif(1, 2::float8), nullif(1::float4, 2)
case when true then 1 else 2.5 end, case 1.0 when 1 then 'a' end, case when false then 1 end, case when true then 1::int2 else 1::int8 end
' 12 '::int, '+1'::int8, '1e2'::numeric, ' 1.5'::float8, 'yes'::bool, 'of'::bool, 1::bool, true::int, true::text, 1::float(10), 1::real, 1::decimal(4), 1::double precision
select id, case when f <> 0 then id / f end, n / 3, n * n, -n, n::int, n::text, n::float8, f::numeric, id::numeric / 7 from t
select sum(id), sum(id::int8), sum(n), sum(f), avg(id), avg(n), avg(f), sum(id) / count(*), min(n), max(n), count(n), count(distinct n), sum(f::float4) from t
select stddev(id), stddev_pop(n), variance(n), var_pop(id), stddev(f), var_samp(f), corr(id, f), covar_pop(id, f), bit_or(id) from t
select sum(id), avg(n), count(*), max(g), array_agg(id), string_agg(g, ','), bool_or(true), stddev(id), jsonb_agg(id) from t where false
select percentile_cont(0.5) within group (order by n), percentile_disc(0.5) within group (order by id desc), mode() within group (order by g), percentile_cont(0.3) within group (order by f) from t
select stddev(f), stddev_pop(f), variance(id), var_pop(id), corr(id, f) from t where id = 1
to_char(1234.5, '9,999.99'), to_char(5, '000'), to_char(-5, 'FM000'), to_char(0.5, '990.00'), to_char(0.5, '9.99'), to_char(12.5, 'FM999.00'), to_char(12, 'FM99.99'), to_char(0, '99')
null::int / 0, num_nulls(1, null), num_nonnulls(1, null, 'a'), scale(1.50), trim_scale(1.500), trim_scale(100.0), true and null, not null, null is true, (1 = 1) is not false
select null::int + 1 / (id - id) as x from t
