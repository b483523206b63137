package dev.footfall.batch.verify;

import java.util.List;

/** Compares one stored row with the evidence that {@link AuditScanner} has found about it. */
sealed interface RowCheck permits IndexRowCheck, ProfileRowCheck {

  /** Adds a piece of evidence. The order of the calls does not matter. */
  void add(byte[] evidence);

  /** Returns the differences, once all the evidence has been added. */
  List<Finding> finish();
}
