package dev.footfall.history;

import dev.footfall.config.Settings;
import dev.footfall.schema.EventTable;
import dev.footfall.store.event.EventCopies;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.History;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a keyed table's stored versions as {@link EventHistory} does, for a caller that outlives
 * changes to the history and the erasures. An instance is for one thread.
 */
public final class VersionDecoder {
  private final EventTable table;
  private final Settings settings;
  private final ClassLoader userCode;
  private @Nullable TableEvents decoders;

  public VersionDecoder(EventTable table, Settings settings, ClassLoader userCode) {
    this.table = table;
    this.settings = settings;
    this.userCode = userCode;
  }

  /** Decodes a version of the history. That of an erased owner becomes a deletion. */
  public PastEvent decode(EventCopies.Copy copy, History history, Erasures erasures) {
    TableEvents current = decodersFor(history);
    return current.version(
        new EventCopies.Copy(
            copy.row().isErased(erasures) ? copy.row().asDeletion() : copy.row(),
            current.history.stream(copy.stream().id()).orElseThrow()));
  }

  /** Whether a version lacks the column at this index, or a field from which it is computed. */
  public boolean lacks(PastEvent version, int column) {
    return !version.lacking().isEmpty() && JoinLookups.lacks(version, table, column);
  }

  /** Decoders are slow to open, and do not depend on how far the history reaches. */
  private TableEvents decodersFor(History history) {
    if (decoders == null
        || !decoders.history.streams().equals(history.streams())
        || !decoders.history.corrections().equals(history.corrections())) {
      decoders =
          new TableEvents(new TableHistory(table, history), settings, Erasures.NONE, userCode);
    }
    return decoders;
  }
}
