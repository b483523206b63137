package dev.footfall.pipeline.sink;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.pipeline.runtime.WriteQueues;
import dev.footfall.store.Store;
import dev.footfall.writer.AsyncRowWriter;
import dev.footfall.writer.WriteObserver;
import org.apache.flink.api.common.JobInfo;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.InitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * Adapts an HBase row writer to Flink's sink interface. Each subtask opens its own writer, flushes
 * it at every checkpoint, and reports its metrics.
 */
abstract class StoreSink<T, W extends AsyncRowWriter> implements Sink<T> {
  private static final long serialVersionUID = 1L;

  private final Settings settings;

  StoreSink(Settings settings) {
    this.settings = settings;
  }

  abstract W open(Store store, String job, TaskInfo task, WriteObserver observer);

  abstract void write(W writer, T element) throws InterruptedException;

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) {
    JobClasses.releaseWith(context.getUserCodeClassLoader());
    TaskObserver observer = new TaskObserver(context.metricGroup(), context.getMailboxExecutor());
    JobInfo job = context.getJobInfo();
    String jobName = job.getJobId() + " (" + job.getJobName() + ")";
    Store store = Store.open(settings);
    try {
      W writer = open(store, jobName, context.getTaskInfo(), observer);
      observer.watch(writer);
      return new Writer(store, writer);
    } catch (RuntimeException e) {
      store.close();
      throw Restarts.classify(e);
    }
  }

  /** Always throws. Flink 1.20 still requires this overload, but calls only the other one. */
  @Override
  @SuppressWarnings("deprecation")
  public SinkWriter<T> createWriter(InitContext context) {
    throw new UnsupportedOperationException("This sink needs Flink 1.19 or later");
  }

  private final class Writer implements SinkWriter<T> {
    private final Store store;
    private final W writer;

    Writer(Store store, W writer) {
      this.store = store;
      this.writer = writer;
    }

    @Override
    public void write(T element, Context context) throws InterruptedException {
      try {
        StoreSink.this.write(writer, element);
      } catch (FootfallException e) {
        throw Restarts.classify(e);
      }
    }

    @Override
    public void flush(boolean endOfInput) throws InterruptedException {
      try {
        writer.flush();
      } catch (FootfallException e) {
        throw Restarts.classify(e);
      }
    }

    @Override
    public void close() {
      WriteQueues.clear();
      try (store) {
        writer.close();
      }
    }
  }
}
