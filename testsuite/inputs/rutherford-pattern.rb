A pattern, in lower case, with miscounted widths                        KEY
             2             1             1             0
pua                        3             3             4             0
(26I3)          (26I3)
1 3 4 5
1 3 2 1
