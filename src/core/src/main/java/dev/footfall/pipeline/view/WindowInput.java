package dev.footfall.pipeline.view;

import dev.footfall.pipeline.wire.WireType;
import dev.footfall.window.Contribution;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Something for a window operator to do to one key. */
public sealed interface WindowInput {
  TypeInformation<WindowInput> TYPE = new WireType<>(WindowInput.class, new WindowInputCodec());

  String key();

  /**
   * An event from the topic.
   *
   * @param waitingSince the wall time since which it is known to have been there
   */
  record Live(Contribution event, long waitingSince) implements WindowInput {
    @Override
    public String key() {
      return event.key();
    }
  }
}
