"""A student, as a class list, a gradebook or a hand-in's name describes them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Student:
    """`details` is the text shown beside the name, such as "4711, ada@example.org".

    The later fields hold the same details one by one, as far as it is known what they are.
    """

    name: str = ""
    details: str = ""
    platform_id: str = ""
    """The learning platform's own number for them."""
    student_number: str = ""
    """The school's number for them."""
    login: str = ""
    email: str = ""
    group: str = ""
