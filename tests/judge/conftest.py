from tests.support.hosted import server as server
