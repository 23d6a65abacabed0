"""The types of form fields."""

from typing import Annotated

from fastapi import File, Form, UploadFile

Text = Annotated[str, Form()]
Texts = Annotated[list[str] | None, Form()]
Number = Annotated[int, Form()]
Uploads = Annotated[list[UploadFile] | None, File()]
