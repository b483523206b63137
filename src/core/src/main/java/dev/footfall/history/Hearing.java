package dev.footfall.history;

import java.util.List;

/** Weighs a {@link Witness}'s evidence on one subject, in any order. */
sealed interface Hearing permits IndexHearing, RowHearing {
  void hear(byte[] evidence);

  List<Finding> close();
}
