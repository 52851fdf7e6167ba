import threading

from enginear.service.fleet.site import FairSemaphore


def test_nobody_overtakes_those_who_wait(until):
    semaphore, order = FairSemaphore(1), []

    def work(number):
        with semaphore:
            order.append(number)

    with semaphore:
        for number in range(5):
            threading.Thread(target=work, args=(number,)).start()
            until(lambda n=number: len(semaphore._waiting) > n)
    work("newcomer")
    assert order == [0, 1, 2, 3, 4, "newcomer"]
