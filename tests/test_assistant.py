import asyncio

from mcp import Client, StdioServerParameters

from tests.support.product import BIN
from tests.support.site import prose


def test_an_assistant_searches_and_reads(site, crawl):
    long = "".join(f"<p>{prose(n, 200)}" for n in range(30))
    site.add_page("/", "/old", "/long")
    site.add_redirect("/old", "/guide")
    text = "<h1>Guide</h1><h2 id=a>Basalt</h2><p>Dark.<h3 id=b>Uses</h3><p>Roads.<h2 id=c>Sand</h2>"
    text += "<p id=grain>Fine.</p><section id=d><span id=e></span><h2>Clay</h2></section>"
    site.add_page("/guide", text=text)
    site.add_page("/long", text=f"{long}<p>The end.")
    server = StdioServerParameters(command=str(BIN / "dowser"), args=["mcp", str(crawl(site).out)])
    asked = list(site.asked)

    async def talk():
        async with Client(server) as client:

            async def read(url, **more):
                return (await client.call_tool("read", {"url": url, **more})).content[0].text

            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"search", "read", "outline"}
            (listed,) = (await client.call_tool("outline", {})).structured_content["crawls"]
            outline = await client.call_tool("outline", {"url": listed["pages"][0]["url"]})
            assert all(each["link"] for each in outline.structured_content["sections"])
            found = await client.call_tool("search", {"query": "basalt", "limit": 1})
            (hit,) = found.structured_content["hits"]
            assert await read(hit["link"]) == "## Basalt\n\nDark.\n\n### Uses\n\nRoads."
            assert (await read(f"{site.origin}/old")).startswith("# Guide")
            assert await read(f"{site.origin}/guide#grain") == "## Sand\n\nFine."
            assert await read(f"{site.origin}/guide#e") == "## Clay"
            assert "no such section" in await read(f"{site.origin}/guide#f")
            first = await read(f"{site.origin}/long")
            assert "part=2" in first and "The end." not in first
            last = int(first.rpartition(" of ")[2].partition(".")[0])
            assert "The end." in await read(f"{site.origin}/long", part=last)
            assert "never fetches" in await read(f"{site.origin}/other")
            assert (await client.call_tool("search", {"query": " "})).is_error

    asyncio.run(talk())
    assert list(site.asked) == asked
