coverage:
  accepted:
    subject-coalesce-b4ad37: kept as a sample from line 2
    subject-coalesce-3361c9: kept as a sample from line 2
    subject-jinja-1153df: kept as a sample from line 3
    subject-jinja-02dec4: kept as a sample from line 3
    subject-keeps-551ac8: kept as a sample from line 3
    subject-rejects-b7b3fd: kept as a sample from line 3
    subject-keeps-a01ded: kept as a sample from line 3
    subject-rejects-cc5f3f: kept as a sample from line 3
    subject-when-f1e91c: kept as a sample from line 6
    subject-else-fdafa4: kept as a sample from line 6
    subject-matches-bcd963: kept as a sample from line 8
    subject-left-17a2b6: kept as a sample from line 8
    subject-group-3f21ee: kept as a sample from line 9
