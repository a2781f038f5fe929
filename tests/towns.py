"""Four towns and three stores, as files. The towns "01" and "1" differ only by a leading zero."""

from math import inf

TOWNS = """town,zip,people,lon,lat
Alzey,01,300,8,50
Bingen,02,100,7.9,49.9
Celle,03,200,10.1,52.6
Dorum,1,150,8.6,53.7
"""
STORES = "store,Latitude,Longitude,capacity\nNorth,53,9,500\nSouth,50.1,8.1,300\n"
ROADS = [[9, 1, 5], [8, 2, 5], [1, 9, 5], [2, inf, 5]]
MATRIX = "zip,North,South,East\n01,9,1,5\n02,8,2,5\n03,1,9,5\n1,2,,5\n"
LONG = "from,to,minutes\n" + "".join(
    f"{town},{store},{minutes}\n"
    for town, row in zip(("01", "02", "03", "1"), ROADS, strict=True)
    for store, minutes in zip(("North", "South", "East"), row, strict=True)
    if minutes < inf
)


def written(folder, stem, text):
    path = folder / f"{stem}.csv"
    path.write_text(text)
    return path
