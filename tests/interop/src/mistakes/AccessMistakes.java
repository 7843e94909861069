package mistakes;

import java.util.List;
import java.util.Random;

/** Mistakes with ACLs, logins and TLS. */
final class AccessMistakes extends Operator {
    private static final String PROTOCOLS = "listener.security.protocol.map";
    private static final String CONTROLLER_LOGIN = "listener.name.controller.plain.sasl.jaas.config";

    AccessMistakes(Site site, Random random) {
        super(site, random);
    }

    String acl() throws Exception {
        String principal = site.layout == Layout.SECURED ? "User:node" : "User:ANONYMOUS";
        if (site.layout == Layout.SECURED && random.nextInt(3) == 0) {
            site.append("RemoveUserScramCredential", "{'name':'node','mechanism':1}");
            return "removed the brokers' SCRAM user" + snapshot();
        }
        String superUsers = pick(List.of("", "User:admin", "User:admin;" + principal, "User:admin," + principal, principal.substring(5)));
        boolean allowsEveryone = random.nextBoolean();
        site.setOnAll("authorizer.class.name", Layout.AUTHORIZER);
        site.setOnAll("super.users", superUsers);
        site.setOnAll("allow.everyone.if.no.acl.found", allowsEveryone);
        String done = "super.users=" + superUsers + ", allow.everyone.if.no.acl.found=" + allowsEveryone;
        if (random.nextBoolean()) {
            List<String> acl = List.of(pick(List.of(principal, "User:*", "User:monitor")), pick(List.of("ALL", "CLUSTER_ACTION", "DESCRIBE")), pick(List.of("ALLOW", "DENY")));
            site.clusterAcl(acl.get(0), acl.get(1), acl.get(2));
            done += ", and the cluster ACL " + acl + snapshot();
        }
        return done;
    }

    String login() throws Exception {
        if (site.layout == Layout.SECURED) {
            String login = node.get(CONTROLLER_LOGIN);
            return setAll(node, pick(List.of(
                CONTROLLER_LOGIN + "=" + login.replace(";", ""),
                CONTROLLER_LOGIN + "=" + login.replace("password=\"node-pw", "password=\"old-pw"),
                CONTROLLER_LOGIN + "=" + login.replace("user_node", "user_other"),
                CONTROLLER_LOGIN + "=" + login.replace("PlainLoginModule", "PlainLoginModul"),
                "listener.name.controller.sasl.enabled.mechanisms=" + pick(List.of("PLAIN,SCRAM-SHA-512", "SCRAM-SHA-512")),
                "sasl.mechanism.controller.protocol=SCRAM-SHA-256")));
        }
        String added = "listeners=" + broker.get("listeners") + ",EXTRA://" + Site.freeAddress() + "|" + PROTOCOLS + "=" + broker.get(PROTOCOLS);
        return setAll(broker, pick(List.of(
            added + ",EXTRA:SASL_PLAINTEXT",
            added + ",EXTRA:SASL_PLAINTEXT|sasl.enabled.mechanisms=SCRAM-SHA-256|listener.name.extra.scram-sha-256.sasl.jaas.config=" + Layout.SCRAM_LOGIN,
            added + ",EXTRA:SSL",
            added + ",EXTRA:SSL|ssl.keystore.password=secret",
            added + ",EXTRA:SSL|ssl.truststore.password=secret",
            added + ",EXTRA:SSL|ssl.keystore.location=" + broker.config,
            added + ",EXTRA:SSL|ssl.keystore.password=secret|ssl.keystore.location=" + broker.config,
            PROTOCOLS + "=" + broker.get(PROTOCOLS).replace("PLAIN:PLAINTEXT", "PLAIN:SSL"))));
    }
}
