from datetime import UTC, date, datetime, time, timedelta, timezone

import polars as pl
import pytest

from hawksbill.formats.locate import find_individual, find_record_id, find_time

MOMENT = datetime(2020, 7, 19, 14, 5, tzinfo=UTC)
DAY = datetime(2020, 7, 19, tzinfo=UTC)


def found(cells, **options):
    frame = pl.DataFrame(cells)
    columns = find_time(frame.columns, frame, **options)
    return columns, columns and columns.read(frame).to_list()


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2020-07-19T14:05:00Z",
            "2020-07-20T00:05:00+10:00",
            "2020-07-19 07:05:00 -0700",
            "2020-07-19T16:05+02",
        ),
        *("2020-07-19 14:05:00 UTC", "2020-07-19T14:05Z/2020-07-20T10:00Z", "20200719T140500Z"),
        *("Sun, 19 Jul 2020 14:05:00 GMT", "1595167500", 1595167500, 1595167500000, 1595167500.0),
        "Sun Jul 19 2020 22:05:00 GMT+0800 (Malaysia Time)",
        MOMENT.astimezone(timezone(timedelta(hours=10))),
    ],
)
def test_times_with_a_zone(cell):
    columns, moments = found({"timestamp": [cell, None]})
    assert (moments, columns.zoneless) == ([MOMENT, None], False)


@pytest.mark.parametrize(
    "cells",
    [
        {"timestamp": "2020-07-19 14:05:00.000"},
        {"when": datetime(2020, 7, 19, 14, 5)},
        {"Date": 44031.586806},
        {"Date": "7/19/2020 2:05 PM"},
        {"Date": "14:05:00 19-Jul-2020"},
        {"DateTimeOriginal": "2020:07:19 14:05:00"},
        {"日期": "2020年7月19日 14:05"},
        {"Date Created": "2020-07-19T14:05:00"},
        {"Datum": "19.07.20", "Uhrzeit": "14:05"},
        {"Date": "19 juillet 2020", "Heure": "14h05"},
        {"Fecha": "19 de julio de 2020", "Hora": "1405"},
        {"OBSERVATION DATE": "2020-07-19", "TIME OBSERVATIONS STARTED": "14:05:00"},
        {"eventDate": "2020-07-19", "eventTime": "14:05/15:00"},
        {"date": date(2020, 7, 19), "time": time(14, 5)},
        {"date": datetime(2020, 7, 19), "time": datetime(1899, 12, 31, 14, 5)},
        {"Encounter.year": 2020, "month": "July", "day": 19.0, "hour": 14, "minutes": 5},
        {"modified_date": "2024-01-01", "Nest date": "2020/07/19", "Nest time": "2:05 pm"},
    ],
)
def test_times_with_no_zone_are_utc(cells):
    columns, moments = found({name: [cell] for name, cell in cells.items()})
    assert (moments, columns.zoneless, columns.day_month_ambiguous) == ([MOMENT], True, False)
    assert set(columns.columns) == set(cells) - {"modified_date"}


@pytest.mark.parametrize(
    "cell", ["2020-07-19/25", "July 19th, 2020", "19.VII.2020", "19JUL2020", 20200719, 44031]
)
def test_dates(cell):
    assert found({"eventDate": [cell]})[1] == [DAY]


def test_odd_rows_among_iso_ones():
    odd = ["19/07/20", "2020-02-30", "2020-07-19 25:00", "soon", "", "2020-07-19 14:05 CEST", "19-07-20"]
    assert found({"date": ["2020-07-19"] * 20 + odd})[1][20:] == [DAY, None, None, None, None, None, DAY]


def test_day_and_month_are_told_apart_by_any_row():
    for other, month in (("13/04/2020", 4), ("04/13/2020", 3)):
        columns, moments = found({"date": ["03/04/2020"] * 2000 + [other]})
        assert (moments[0].month, columns.day_month_ambiguous) == (month, False)
    assert found({"date": ["03/04/2020"]})[0].day_month_ambiguous
    assert found({"date": ["03/04/2020"]}, day_first=False)[1][0].month == 3


def test_columns_that_hold_no_times_are_passed_over():
    assert found({"data": ["1520"], "t": ["2010"], "time": ["12:30"], "gps-time-to-fix": ["7.9"]})[0] is None
    assert found({"timestamp": [""], "date": ["2020-07-19"]})[1] == [DAY]


def test_the_caller_may_name_the_column():
    assert found({"date": ["2001-01-01"], "Seen At": ["2020-07-19"]}, name="seen_at")[1] == [DAY]


def test_the_animal_comes_before_its_tag():
    assert (
        find_individual(["tag-local-identifier", "individual.local.identifier"])
        == "individual.local.identifier"
    )
    assert find_individual(["individualCount", "PTT"]) == "PTT"
    assert find_individual(["individualCount", "Tag", "Monat"]) is None


def test_the_record_id():
    assert find_record_id(["eventID", "occurrenceID"]) == "occurrenceID"
    assert find_record_id(["taxonID"]) is None


@pytest.mark.parametrize(
    "names", [("SubmissionDate", "start"), ("_submission_time", "today"), ("CreationDate", "Survey date")]
)
def test_the_time_of_the_survey_beats_that_of_its_upload(names):
    assert found({name: ["2020-07-19"] for name in names})[0].columns == names[1:]
