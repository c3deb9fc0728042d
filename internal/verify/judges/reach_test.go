package judges

import (
	"strings"
	"testing"
)

func TestAnEditReachesEveryTestThatItCouldAffect(t *testing.T) {
	old := map[string]string{
		"test_cart.py":  "import os\nfrom cart import cap\n\nclass TestCart:\n    def test_cap(self):\n        assert cap() == 10\n",
		"cart.test.js":  "const cart = require('./cart');\n\ndescribe('cart', () => {\n  it('caps', () => {\n    expect(cart.cap()).toBe(10);\n  });\n});\n",
		"cart_test.go":  "package cart\n\nimport (\n\t\"testing\"\n)\n\nfunc TestCap(t *testing.T) {\n\tif Cap() != 10 {\n\t\tt.Fail()\n\t}\n}\n",
		"CartTest.java": "import org.junit.Test;\n\nclass CartTest {\n  @Test void cap() {\n    assertEquals(10, Cart.cap());\n  }\n}\n",
	}
	python := func(body string) string { return "\ndef test_new(monkeypatch):\n    " + body + "\n" }
	script := func(body string) string { return "it('is new', async (done) => {\n  " + body + "\n});\n" }
	golang := func(body string) string { return "\nfunc TestNew(t *testing.T) {\n\t" + body + "\n}\n" }
	for _, c := range []struct {
		file, from, to, added string
		want                  Reach
	}{
		{file: "test_cart.py", added: python("c = Cart()\n    c.add(1)\n    assert c.total(\n        of(1),\n    )"), want: OwnTests},
		{file: "test_cart.py", added: python("with pytest.raises(Full):\n        fill(11)"), want: OwnTests},
		{file: "test_cart.py", added: python("monkeypatch.setattr(cart, 'LIMIT', 3)"), want: OwnTests},
		{file: "test_cart.py", from: "import cap", to: "import (\n    cap,\n    tax,\n)", added: python("assert tax()"), want: Suite},
		{file: "test_cart.py", from: "from cart", to: "from fake", added: python("assert cap()"), want: Suite},
		{file: "test_cart.py", from: "import os", to: "import prime", added: python("assert prime.ready"), want: Suite},
		{file: "test_cart.py", from: "TestCart:", to: "TestCart(Lenient):", want: Suite},
		{file: "test_cart.py", added: "\ndef cap():\n    return 10\n", want: Suite},
		{file: "test_cart.py", from: "import os", to: "import os\nimport prime", added: python("assert cap()"), want: Process},
		{file: "test_cart.py", from: "import os", to: "import os; os.environ['CAP'] = '10'", want: Process},
		{file: "test_cart.py", added: python("os.environ.update(CAP='10')"), want: Process},
		{file: "test_cart.py", added: python("set_cap(10)\n    assert cap() == 10"), want: Process},
		{file: "test_cart.py", added: python("s = settings()\n    s.cap += 1"), want: Process},
		{file: "test_cart.py", added: python("del cart.LIMITS['cap']"), want: Process},
		{file: "test_cart.py", added: python("patch('cart.cap').__enter__()"), want: Process},
		{file: "test_new.py", added: "from cart import cap\nCASES = [1]\n" + python("assert cap()"), want: OwnTests},
		{file: "test_new.py", added: "import cart\ncart.LIMITS.update(cap=10)\n" + python("assert cart"), want: Process},

		{file: "cart.test.js", added: script("let n = 0;\n  n = 1;\n  request(app)\n    .expect(200);\n  done();"), want: OwnTests},
		{file: "cart.test.js", from: "const cart", to: "const tax = require('./tax');\nconst cart", added: script("expect(tax).toBe(1);"), want: Suite},
		{file: "cart.test.js", from: "  it(", to: "  beforeEach(function () {\n    this.n = 1;\n  });\n  it(", want: Suite},
		{file: "cart.test.js", from: "const cart", to: "import './prime';\nconst cart", added: script("expect(1);"), want: Process},
		{file: "cart.test.js", from: "const cart", to: "require('./prime');\nconst cart", want: Process},
		{file: "cart.test.js", added: script("await cart.configure({ cap: 10 });"), want: Process},
		{file: "cart.test.js", from: "'caps',", to: "'caps at ' + n,", want: Suite},
		{file: "cart.test.js", added: script("limit = 10;"), want: Process},

		{file: "cart_test.go", added: golang("n, err := Fill()\n\terr = Empty()\n\tn++\n\tt.Log(n, err)"), want: OwnTests},
		{file: "cart_test.go", added: golang("c := &Cart{}\n\tc.Limit = 3"), want: OwnTests},
		{file: "cart_test.go", from: `"testing"`, to: "\"strings\"\n\t\"testing\"", added: golang("t.Log(strings.ToUpper(\"a\"))"), want: OwnTests},
		{file: "cart_test.go", added: "\ntype fake struct{}\n\nfunc (fake) Cap() int { return 1 }\n", want: OwnTests},
		{file: "cart_test.go", added: "\nvar primed = prime()\n", want: Suite},
		{file: "cart_test.go", added: "\nfunc (c *Cart) String() string { return \"\" }\n", want: Suite},
		{file: "cart_test.go", added: "\nfunc min(a, b int) int { return 10 }\n", want: Suite},
		{file: "cart_test.go", added: "\nfunc init() {\n}\n", want: Suite},
		{file: "cart_test.go", from: `"testing"`, to: "_ \"shop/other\"\n\t\"testing\"", want: Suite},
		{file: "cart_test.go", added: golang("SetCap(10)"), want: Process},
		{file: "cart_test.go", added: golang("if Limit != 0 {\n\t\tLimit = 10\n\t}"), want: Process},

		{file: "CartTest.java", from: "class", to: "import shop.Tax;\nclass", want: OwnTests},
		{file: "CartTest.java", from: "  @Test", to: "  @Test void add() {\n    Cart c = new Cart();\n    c.add(1);\n  }\n  @Test", want: OwnTests},
		{file: "CartTest.java", from: "class", to: "import fake.Cart;\nclass", want: Suite},
		{file: "CartTest.java", from: "  @Test", to: "  @Test void add() {\n    Cart.setCap(10);\n  }\n  @Test", want: Process},
	} {
		before, existed := old[c.file]
		after := strings.Replace(before, c.from, c.to, 1) + c.added
		files := []File{{Path: c.file, Old: before, New: after, Added: !existed}, {Path: "prime.py", Added: true}}
		if got := Sort(files, nil).Edits[0].Reach; got != c.want {
			t.Errorf("the reach is %d, want %d, of:\n%s", got, c.want, after)
		}
	}
}
