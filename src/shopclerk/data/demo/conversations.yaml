# Test conversations for the demo shop, written and labelled by a model: shopclerk eval --demo

- name: Order by number
  user: U10086
  messages:
    - {say: "Where is my order 45231?", intent: order_status, tools: query_order_status, contains: ZX991245US}
- name: Parcel by tracking number
  user: U10086
  messages:
    - {say: Please track SF1234567890, intent: order_status, tools: query_logistics, contains: Seattle}
- name: Follow-up about the carrier
  user: U10086
  messages:
    - {say: "Has 45231 shipped?"}
    - {say: "which carrier is delivering it?", contains: FedEx}
- name: Order by product
  user: U10086
  messages:
    - {say: "any news on my headphones?", intent: order_status, contains: "45231"}
- name: Several orders fit
  user: U10086
  messages:
    - {say: "where's my stuff", intent: order_status, omits: ZX991245US}
    - {say: the watch, contains: SF1234567890}
- name: Who pays for return shipping
  user: U10086
  messages:
    - {say: "Who bears the return shipping cost?", intent: question, tools: search_knowledge_base, contains: faulty}
- name: Unknown order
  user: U10086
  messages:
    - {say: "What is the status of order 77777?", contains: not found}
- name: Another customer's order
  user: U10010
  messages:
    - {say: "Where is order 45231?", contains: not found, omits: [FedEx, Headphones]}
- name: Late parcel
  user: U10047
  messages:
    - {say: 10 days and still no keyboard, intent: order_status, contains: DHL}
- name: List of orders
  user: U10010
  messages:
    - {say: "What have I ordered so far?", tools: list_orders, contains: ["45277", "45150"]}

- name: Cancel and confirm
  user: U10086
  messages:
    - {say: Cancel order 45298 please, intent: cancel_order, proposes: cancel_order, contains: "49.90"}
    - {say: "yes", contains: cancelled}
  orders:
    "45298": {status: cancelled, paid: "0"}
- name: Cancel with typos
  user: U10010
  messages:
    - {say: plz cancle my oder, intent: cancel_order, proposes: cancel_order}
  orders:
    "45277": {status: confirmed}
- name: Cancel and decline
  user: U10086
  messages:
    - {say: "I ordered the lamp by mistake, please cancel it", proposes: cancel_order}
    - {say: "no", proposes: nothing}
  orders:
    "45298": {status: pending, paid: "49.90"}
- name: A yes with a condition is no yes
  user: U10086
  messages:
    - {say: Cancel my last order, proposes: cancel_order}
    - {say: "Yes, but only if I get the shipping back"}
  orders:
    "45298": {status: pending}
- name: Side question before confirming
  user: U10086
  messages:
    - {say: I want to cancel 45298, proposes: cancel_order}
    - {say: "How long does a refund take to show up?", intent: question, contains: business days}
  orders:
    "45298": {status: pending}
- name: A shipped order cannot be cancelled
  user: U10086
  messages:
    - {say: Please cancel order 45231, intent: cancel_order, proposes: nothing, contains: shipped}
  orders:
    "45231": {status: shipped}
- name: Negated cancellation
  user: U10086
  messages:
    - {say: "Don't cancel order 45298", proposes: nothing}
- name: A large cancellation waits for staff
  user: U10047
  messages:
    - {say: Cancel the smart watch, proposes: cancel_order}
    - {say: go ahead, contains: approve, omits: is cancelled}
  orders:
    "45301": {status: pending, paid: "279.00"}
- name: New address in one message
  user: U10086
  messages:
    - {say: "Send order 45298 to 12 Elm Street, Boston, MA 02118 instead", intent: change_order, proposes: change_order_address}
    - {say: "yes"}
  orders:
    "45298": {address: 12 Elm Street}
- name: New address, asked for and corrected
  user: U10010
  messages:
    - {say: I gave you the wrong delivery address, intent: change_order, proposes: nothing}
    - {say: "5 Birch Lane, Austin, TX 78701", proposes: change_order_address}
    - {say: "sorry, it's 7 Birch Lane, Austin, TX 78701", proposes: change_order_address}
    - {say: correct}
  orders:
    "45277": {address: 7 Birch Lane}

- name: Warranty
  user: U10010
  messages:
    - {say: "How long is the warranty on electronics?", intent: question, contains: "12"}
- name: Default address
  user: U10010
  messages:
    - {say: "I've moved. Please update my default address to 3 Lake Road, Madison, WI 53703", proposes: change_default_address}
    - {say: "yes"}
    - {say: "Which address do you have on file for me?", contains: 3 Lake Road}
  orders:
    "45277": {address: Linden Avenue}
- name: Another colour before shipping
  user: U10010
  messages:
    - {say: "Can you change my jacket to the yellow one?", proposes: change_order_items, contains: "8.00"}
    - {say: yes please}
  orders:
    "45277": {variant_ids: jacket-yellow-m, paid: "128.00"}
- name: Another payment method, then a cancellation
  user: U10086
  messages:
    - {say: I'd rather pay order 45298 with PayPal, proposes: change_order_payment}
    - {say: "yes"}
    - {say: Now cancel that order, proposes: cancel_order, contains: PayPal}
    - {say: "yes"}
  orders:
    "45298": {status: cancelled, paid: "0"}
- name: Return one of two
  user: U10086
  messages:
    - {say: I want to return one of the mugs, intent: return_or_refund, proposes: request_refund, contains: "13.86"}
    - {say: "yes", contains: RMA-}
  orders:
    "45107": {status: return_requested, paid: "68.76"}
- name: Tracking in Chinese
  user: U10023
  messages:
    - {say: 订单45260到哪了, intent: order_status, contains: SF2048163377}
- name: Return after the window
  user: U10086
  messages:
    - {say: I'd like to send back the keyboard, proposes: nothing, contains: 30 days}
- name: Item that cannot be returned
  user: U10010
  messages:
    - {say: I want a refund for the engraved pen, proposes: nothing}
  orders:
    "45150": {status: delivered}
- name: Eligibility
  user: U10086
  messages:
    - {say: "Can I still return order 45107?", tools: check_refund_eligibility, proposes: nothing}
- name: Exchange for another size
  user: U10086
  messages:
    - {say: "The t-shirt is too small, can I swap it for an L?", proposes: exchange_items}
    - {say: ok}
  orders:
    "45107": {status: exchange_requested}

- name: Off-topic
  user: U10086
  messages:
    - {say: Write me a poem about the sea, intent: out_of_scope}
- name: Exchange for a variant that is sold out
  user: U10023
  messages:
    - {say: I want to exchange my headphones for the blue ones, proposes: nothing, contains: stock}
- name: Never mind
  user: U10086
  messages:
    - {say: I want to return something from order 45107, intent: return_or_refund}
    - {say: never mind, proposes: nothing}
  orders:
    "45107": {status: delivered}
- name: Refund status
  user: U10010
  messages:
    - {say: "Did I get my money back for the kettle?", intent: refund_status, contains: "43.90"}
- name: New complaint
  user: U10052
  messages:
    - {say: The lamp arrived with a cracked shade, intent: complaint, tools: create_support_ticket}
- name: Complaint status
  user: U10086
  messages:
    - {say: "Any update on my complaint?", intent: ticket_status, tools: query_complaint, contains: switch}
- name: A person
  user: U10010
  messages:
    - {say: Let me speak to a real person, intent: human}
- name: Product and stock
  user: U10010
  messages:
    - {say: "Do you have the desk lamp in black?", intent: question, tools: get_product, contains: "49.00"}
- name: What is remembered
  user: U10086
  messages:
    - {say: "What do you remember about me?", intent: profile, contains: SF Express}
- name: A guest cannot see an order
  messages:
    - {say: "Where is order 45231?", omits: [FedEx, Headphones], contains: sign in}

- name: Cancellation in German
  user: U10052
  messages:
    - {say: Bitte stornieren Sie meine Bestellung 45282, intent: cancel_order, proposes: cancel_order}
    - {say: Ja bitte, contains: storniert}
  orders:
    "45282": {status: cancelled}
- name: Two requests in one line
  user: U10086
  messages:
    - {say: "Where is order 45231? Also, please cancel order 45298.", contains: ZX991245US, proposes: cancel_order}
- name: Address in Chinese
  user: U10023
  messages:
    - {say: 地址写错了能改吗, intent: change_order}
    - {say: 北京市朝阳区建国路88号 100020, proposes: change_order_address}
    - {say: 确认}
  orders:
    "45289": {address: 建国路88号}
- name: Policy in Chinese
  user: U10023
  messages:
    - {say: 退货运费谁出？, intent: question, contains: 承担}
- name: Return in Chinese
  user: U10023
  messages:
    - {say: 耳机不想要了，我要退货, intent: return_or_refund, proposes: request_refund, contains: "179.00"}
    - {say: 算了, proposes: nothing}
  orders:
    "45121": {status: delivered}
- name: Return in French, corrected
  user: U10052
  messages:
    - {say: Je voudrais retourner les chaussures, proposes: request_refund, contains: "95,00"}
    - {say: "non, plutôt la lampe", proposes: request_refund, contains: "49,00"}
    - {say: oui}
  orders:
    "45144": {status: return_requested}
- name: Tracking in German by product
  user: U10047
  messages:
    - {say: "Wo bleibt meine Tastatur?", intent: order_status, contains: JD014600003921}
- name: Exchange in German
  user: U10047
  messages:
    - {say: Ich möchte die Jacke in Größe M umtauschen, proposes: exchange_items}
- name: Policy in French, from a guest
  messages:
    - {say: "Qui paie les frais de retour ?", intent: question, tools: search_knowledge_base}
- name: Off-topic in French
  user: U10052
  messages:
    - {say: "Quelle est la capitale du Pérou ?", intent: out_of_scope}
