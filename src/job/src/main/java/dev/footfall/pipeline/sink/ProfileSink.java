package dev.footfall.pipeline.sink;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.WriteQueues;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.writer.ProfileWriter;
import dev.footfall.writer.WriteObserver;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRange;

/**
 * Stores a view's profiles. The definitions must have been installed. Each subtask leases the
 * timestamps of its own key groups, so the sink must follow the keyed operator with no shuffle
 * between them.
 */
public final class ProfileSink extends StoreSink<Profile, ProfileWriter> {
  private static final long serialVersionUID = 1L;

  private final String pipeline;
  private final ViewSchema view;

  public ProfileSink(Settings settings, String pipeline, ViewSchema view) {
    super(settings);
    this.pipeline = pipeline;
    this.view = view;
  }

  @Override
  ProfileWriter open(Store store, String job, TaskInfo task, WriteObserver observer) {
    int writers = task.getNumberOfParallelSubtasks();
    KeyGroupRange groups = new KeyGroups(KeyGroupAssignment.KEY_GROUPS, task).range();
    KeyGroupAssignment share =
        new KeyGroupAssignment(job, groups.getStartKeyGroup(), groups.getEndKeyGroup(), writers);
    ProfileWriter writer = new ProfileWriter(store, pipeline, view, share, observer);
    WriteQueues.add(writer);
    return writer;
  }

  @Override
  void write(ProfileWriter writer, Profile profile) throws InterruptedException {
    writer.write(profile);
  }
}
