"""An invented sample of a shop's support tickets, on six subjects."""

from typing import Any

import numpy as np

# For each subject: what happened, what is asked, and the usual hours until it is solved.
_SUBJECTS = {
    "delivery": (
        "My parcel has not arrived|The parcel is a week late|The courier never came with my parcel|"
        "Tracking has not changed since the courier took it|The delivery was due on Monday",
        "Where is the parcel now?|When will the delivery arrive?|Can you ask the courier?|Is there a tracking link?",
        30,
    ),
    "password": (
        "I forgot my password|My password is not accepted|The login page locks me out|"
        "The link to reset my password has expired|I cannot get past the login",
        "How do I reset the password?|Can you unlock my login?|Please send a new reset link.",
        2,
    ),
    "billing": (
        "My card was charged twice|The invoice shows a charge that I do not know|I was charged more than the price|"
        "There is a second payment on my card|The tax on the invoice is wrong",
        "Please correct the invoice.|Can you reverse the payment?|What is this charge for?",
        16,
    ),
    "returns": (
        "The jacket is the wrong size|The shoes are a size too small|I would like to return a shirt|"
        "I sent a return last week|The trousers do not fit, so I will return them",
        "Can I exchange for another size?|How do I get a return label?|When is the refund for a return paid?",
        20,
    ),
    "app": (
        "The app crashes on my phone|Since the update the app freezes|The app shows a blank screen|"
        "The screen freezes and then it crashes|The update will not install on my phone",
        "Is there an update for the app?|Should I install the app again?|Will the crash be fixed?",
        48,
    ),
    "subscription": (
        "I want to cancel my subscription|My subscription renewed by itself|I no longer use my membership|"
        "I cannot find where to cancel the membership|The monthly subscription is too dear",
        "Please cancel it today.|Can I pause the subscription?|How do I stop the membership renewing?",
        6,
    ),
}
_OPENINGS = ("", "", "", "Hello. ", "Hi there. ", "Good morning. ")
_CLOSINGS = ("", "", "", " Thanks.", " Thank you.", " It is urgent.")


def tickets(n: int = 480, seed: int = 0) -> dict[str, Any]:
    """Return the columns of n tickets. `subject` is the one that each was drawn from, to compare the topics with."""
    rng = np.random.default_rng(seed)
    subjects = rng.choice(list(_SUBJECTS), n, p=[0.26, 0.2, 0.17, 0.15, 0.12, 0.1])

    def message(facts: str, requests: str) -> str:
        opening, fact, request, closing = map(rng.choice, (_OPENINGS, facts.split("|"), requests.split("|"), _CLOSINGS))
        return f"{opening}{fact}. {request}{closing}"

    return {
        "ticket id": np.arange(10_001, 10_001 + n),
        "message": np.array([message(*_SUBJECTS[subject][:2]) for subject in subjects]),
        "channel": rng.choice(["Email", "Chat", "Web form"], n, p=[0.5, 0.3, 0.2]),
        "hours to solve": np.round([_SUBJECTS[subject][2] * rng.lognormal(0, 0.5) for subject in subjects], 1),
        "subject": subjects,
    }
