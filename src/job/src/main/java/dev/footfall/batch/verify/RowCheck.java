package dev.footfall.batch.verify;

import java.util.List;

/** Weighs a {@link AuditScanner}'s evidence on one subject, in any order. */
sealed interface RowCheck permits IndexRowCheck, ProfileRowCheck {
  void hear(byte[] evidence);

  List<Finding> close();
}
