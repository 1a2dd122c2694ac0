"""Tables, arrays and datasets to `Forecasts`: what is particular to ensembles.

A layout (wide, long, draws, arrays, dimensions) finds the members and outcomes in what `files` opened. It
follows a standard's own schema where there is one, checks each guess against the values, and asks where
it is ambiguous.
"""

from cp4gen.io.files.opening import name_of as name_of
from cp4gen.io.layouts.layout import LAYOUTS as LAYOUTS
from cp4gen.io.layouts.layout import Layout as Layout
from cp4gen.io.layouts.layout import as_text as as_text
from cp4gen.io.layouts.layout import from_text as from_text
from cp4gen.io.layouts.looking import Contents as Contents
from cp4gen.io.layouts.looking import contents as contents
from cp4gen.io.layouts.looking import read_table as read_table
from cp4gen.io.layouts.new_cases import read_new_cases as read_new_cases
from cp4gen.io.layouts.reading import read as read
from cp4gen.io.layouts.reading import read_with_layout as read_with_layout
