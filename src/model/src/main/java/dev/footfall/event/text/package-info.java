@NullMarked
package dev.footfall.event.text;

import org.jspecify.annotations.NullMarked;
