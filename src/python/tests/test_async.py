import asyncio

from footfall import AsyncClient


def test_every_read_works_and_tasks_share_a_client(url: str) -> None:
    async def read() -> None:
        async with AsyncClient(url, timeout=60) as client:
            one, many, row, rows, answer, views, request_views = await asyncio.gather(
                client.profile(7, features="orders"),
                client.profiles([("browser", n) for n in range(1500)], view="by_product"),
                client.keyed_row("products", 31),
                client.keyed_rows("products", [1, 31]),
                client.request("line_risk", [{"price": 50}], context={"user_id": 7}),
                client.views(),
                client.request_views(),
            )
            assert one.features == {"stat:orders": 2}
            assert [it["touches"] for it in many] == [0] * 1000 + [1] * 250 + [0] * 250
            assert row and row["title"] == "Kettle"
            assert list(rows) == [None, row]
            assert answer[0]["times_usual"] == 2.5
            assert views["peaks"].key == ["user_id"]
            assert set(request_views) == {"line_risk", "echo"}

            events = client.events("browser", types="pv", limit=120)
            assert [it["product_id"] async for it in events] == list(range(1249, 1129, -1))
            touched = await client.profiles_starting_with(7, view="by_product", page_size=1).all()
            assert [(it.key, it["touches"]) for it in touched] == [(("7", 31), 2), (("7", 32), 1)]

    asyncio.run(read())
