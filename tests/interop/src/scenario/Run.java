package scenario;

import harness.Node;
import java.util.List;

/** A finished scenario: the stopped nodes worth keeping, the first being a controller, and what was done when. */
public record Run(List<Node> nodes, List<String> journal) { }
