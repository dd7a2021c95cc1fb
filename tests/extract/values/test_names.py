import psycopg
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tabletrail.extract.names import MAX_BYTES, identifier, suffixed, unique


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("AlbumId", "album_id"),
        ("userID", "user_id"),
        ("HTTPServer", "http_server"),
        ("Address2Line", "address2_line"),
        ("URLs", "urls"),
        ("Energy (kWh)", "energy_kwh"),
        ("iPhone", "iphone"),
        ("PhD students", "phd_students"),
        ("Length (m)", "length_m"),
        ("Area (km²)", "area_km2"),
        ("%", "percent"),
        ("Share (％)", "share_percent"),
        ("#", "number"),
        ("N°", "number"),
        ("+/−", "plus_minus"),
        ("Age 65+", "age_65_plus"),
        ("< 5 years", "under_5_years"),
        ("C++", "c_plus_plus"),
        ("R&D (US$)", "r_and_d_usd"),
        ("U.S. state", "us_state"),
        ("Driver’s name", "drivers_name"),
        ("2019", "year_2019"),
        ("٢٠١٩", "year_2019"),
        ("1st place", "n_1st_place"),
        ("Order", "order_"),
        ("Left", "left_"),
        ("xmin", "xmin_"),
        ("_id", "id"),
        ("Ein\xadwoh\xadner", "einwohner"),
        ("Größe", "größe"),
        ("Cafe\u0301", "café"),
        ("İl", "il"),
        ("हिन्दी नाम", "हिन्दी_नाम"),
        ("人口（人）", "人口_人"),
        ("Очень длинный заголовок столбца в большой таблице", "очень_длинный_заголовок_столбца_в"),
        ("", "column_3"),
        ("\0 — ⭐\ufe0f", "column_3"),
    ],
)
def test_a_header_gives_a_readable_name(header, name):
    assert identifier(header, "column_3") == name


def test_repeated_names_are_numbered():
    assert unique("port", set()) == "port"
    assert unique("port", {"port", "port_2"}) == "port_3"
    assert unique("order_", {"order_"}) == "order_2"


def test_a_suffix_survives_the_limit():
    name = suffixed(identifier("Population of the municipality at the last general census of housing", "c"), "text")
    assert name == "population_of_the_municipality_at_the_last_general_census_text"


def test_a_suffix_makes_no_reserved_word():
    assert suffixed("current", "date") == "current_date_"


def assert_usable(connection, names):
    with connection.transaction(force_rollback=True):
        connection.execute(f"CREATE TABLE {names[0]} ({', '.join(f'{name} int DEFAULT 7' for name in names)})".encode())
        connection.execute(f"INSERT INTO {names[0]} DEFAULT VALUES".encode())
        cursor = connection.execute(f"SELECT {', '.join(names)} FROM {names[0]}".encode())
        assert [column.name for column in cursor.description] == names
        assert cursor.fetchall() == [(7,) * len(names)]


def test_every_keyword_and_system_column_is_usable_without_quotes(db):
    with psycopg.connect(db, autocommit=True) as connection:
        words = connection.execute(
            "SELECT word FROM pg_get_keywords() UNION SELECT attname::text FROM pg_attribute WHERE attnum < 0"
        )
        assert_usable(connection, [identifier(word, "c") for (word,) in words.fetchall()])


def test_any_headers_give_distinct_names_that_postgresql_keeps(db):
    headers = st.text(st.characters(), max_size=90) | st.text("aB9 _%#'\"я語ि\u0301İß", max_size=90)

    @settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.tuples(headers, headers), min_size=1, max_size=6))
    def check(pairs):
        names = []
        for header, fallback in pairs * 2:
            names.append(unique(identifier(header, fallback), names))
            names.append(unique(suffixed(names[-1], identifier(fallback, "text")), names))
        assert all(name[0].isalpha() and len(name.encode()) <= MAX_BYTES for name in names)
        assert_usable(connection, names)

    with psycopg.connect(db, autocommit=True) as connection:
        check()
