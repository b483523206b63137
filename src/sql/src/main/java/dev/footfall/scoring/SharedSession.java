package dev.footfall.scoring;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.footfall.schema.ModelFile;

/**
 * Counts the threads that are using a native session. Closing one during a run would crash the
 * process, so the last of them closes it.
 */
final class SharedSession {
  /** The right to use the session until this is closed. */
  final class Use implements AutoCloseable {
    OrtSession session() {
      return session;
    }

    @Override
    public void close() throws OrtException {
      leave();
    }
  }

  private final ModelFile model;
  private final OrtSession session;
  private int users;
  private boolean retired;

  SharedSession(ModelFile model, OrtSession session) {
    this.model = model;
    this.session = session;
  }

  /** Returns this session, or else the model's next one if this has been retired. */
  Use use() {
    return enter() ? new Use() : Sessions.of(model).session().use();
  }

  synchronized void retire() throws OrtException {
    retired = true;
    closeIfUnused();
  }

  private synchronized boolean enter() {
    users += retired ? 0 : 1;
    return !retired;
  }

  private synchronized void leave() throws OrtException {
    users--;
    closeIfUnused();
  }

  private void closeIfUnused() throws OrtException {
    if (retired && users == 0) {
      session.close();
    }
  }
}
