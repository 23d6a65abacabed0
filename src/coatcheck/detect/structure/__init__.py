"""Which value stands under which label.

Small readers find the cells of tables, records, forms and answers. `names` says what a
cell's name promises, and `judge` says whether the cell keeps that promise.
"""
