import asyncio


async def after(seconds, value):
    await asyncio.sleep(seconds)
    return value


async def main():
    print(await asyncio.gather(after(0.02, "a"), after(0, "b")), await asyncio.to_thread(sum, [1, 2]))
    try:
        await asyncio.wait_for(after(60, "late"), 0.01)
    except TimeoutError:
        print("timed out")
    asyncio.create_task(after(60, "cancelled at the end"))


try:
    asyncio.get_running_loop()
except RuntimeError as error:
    print(error)
asyncio.run(main())
loop = asyncio.new_event_loop()
print(loop.run_until_complete(after(0, "own loop")), loop.is_running())
loop.call_later(0.01, loop.stop)
loop.run_forever()
loop.close()
