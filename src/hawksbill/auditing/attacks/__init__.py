"""Every attack, in the order in which they are reported."""

from hawksbill.auditing.attacks import (
    averaging,
    columns,
    direct,
    grids,
    home,
    known,
    order,
    reckoning,
    region,
    rings,
    stripes,
    sun,
    times,
    zones,
)

ATTACKS = (
    direct.DIRECT,
    averaging.REPEATS,
    averaging.CLUSTERS,
    averaging.RELEASES,
    known.KNOWN_RECORD,
    known.SAME_POINT,
    times.SMOOTHING,
    rings.RING,
    grids.GRIDS,
    region.REGION,
    order.ROW_ORDER,
    times.INTERPOLATION,
    columns.COLUMNS,
    stripes.STRIPES,
    sun.SUN,
    reckoning.RECKONING,
    home.HOME,
    zones.ZONE,
)
