from .formatting import remove_control_characters
from .page import write
from .text import format_json, format_text

__all__ = ["format_json", "format_text", "remove_control_characters", "write"]
