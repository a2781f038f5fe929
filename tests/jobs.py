"""Background jobs that a test has left running in this process."""

import threading


def stop_every_job():
    for thread in threading.enumerate():
        if thread.name == "explorer-job" and (work := getattr(thread, "_target", None)):
            work.__self__.stop()
            thread.join(120)
